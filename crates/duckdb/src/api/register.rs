//! The function that DuckDB calls at `load`, and what it adds to the database.

use std::ptr::{null, null_mut};

use libduckdb_sys::v2::DUCKDB_V2_FUNCTION_PARAMETER_KIND::*;
use libduckdb_sys::v2::DUCKDB_V2_LOGICAL_TYPE_ID::*;
use libduckdb_sys::v2::*;

use super::handle::{Owned, call, copy, get, guard, lend};
use super::table_function as scan;
use super::value::Value;
use crate::Result;
use crate::request::{GAMES_MACRO, Macro, SCAN_FUNCTION, macros, names_archives};

/// # Safety
/// Only DuckDB may call this, with its own input.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn p16_init_c_api_v2(input: &duckdb_v2_extension_input) {
    let register = || {
        let factory = get!(duckdb_v2_context_get_factory(input.context))?;
        let any = get!(duckdb_v2_factory_create_type_from_id(
            factory,
            DUCKDB_V2_LOGICAL_TYPE_ID_ANY,
            null(),
            null(),
            0
        ))?;
        let registry = Registry {
            extension: input.extension,
            factory,
            any: Owned(any, duckdb_v2_logical_type_destroy),
        };
        registry.add_scan()?;
        macros().iter().try_for_each(|it| registry.add_macro(it))?;
        registry.add_replacement()
    };
    // SAFETY: the input is DuckDB's. If it gives no table of functions, it reports that by itself.
    unsafe {
        if duckdb_rs_extension_api_v2_init(input, "v2.0.0") == Ok(true) {
            guard(input.err, register);
        }
    }
}

struct Registry {
    extension: duckdb_v2_extension_handle,
    factory: duckdb_v2_factory_handle,
    /// The type of a parameter that takes any value.
    any: Owned<_duckdb_v2_logical_type>,
}

impl Registry {
    fn add_scan(&self) -> Result<()> {
        let owned = Owned(
            get!(duckdb_v2_table_function_create(self.factory))?,
            duckdb_v2_table_function_destroy,
        );
        let function = owned.0;
        call!(duckdb_v2_table_function_set_name(function, &lend(SCAN_FUNCTION)))?;
        let signature = get!(duckdb_v2_table_function_get_signature(function))?;
        let (name, kind) = (lend("arguments"), DUCKDB_V2_FUNCTION_PARAMETER_KIND_NAMED_ONLY);
        call!(duckdb_v2_function_signature_add_parameter(
            signature,
            &name,
            self.any.0,
            null_mut(),
            kind
        ))?;
        call!(duckdb_v2_table_function_set_projection_pushdown(function, true))?;
        call!(duckdb_v2_table_function_set_bind_callback(function, Some(scan::bind)))?;
        call!(duckdb_v2_table_function_set_filter_pushdown_callback(
            function,
            Some(scan::push_down)
        ))?;
        call!(duckdb_v2_table_function_set_init_global_callback(function, Some(scan::start)))?;
        call!(duckdb_v2_table_function_set_init_local_callback(
            function,
            Some(scan::start_thread)
        ))?;
        call!(duckdb_v2_table_function_set_exec_callback(function, Some(scan::read)))?;
        call!(duckdb_v2_table_function_set_partition_data_callback(
            function,
            Some(scan::name_partition)
        ))?;
        call!(duckdb_v2_table_function_set_progress_callback(
            function,
            Some(scan::report_progress)
        ))?;
        call!(duckdb_v2_extension_register_table_function(self.extension, function))
    }

    fn add_macro(&self, Macro { name, description, options, body }: &Macro) -> Result<()> {
        let kind = DUCKDB_V2_MACRO_FUNCTION_TYPE::DUCKDB_V2_MACRO_FUNCTION_TYPE_TABLE;
        let owned = Owned(
            get!(duckdb_v2_macro_function_create(self.factory, kind))?,
            duckdb_v2_macro_function_destroy,
        );
        let function = owned.0;
        call!(duckdb_v2_macro_function_set_name(function, &lend(name)))?;
        call!(duckdb_v2_macro_function_set_body(function, &lend(body)))?;
        let docs = get!(duckdb_v2_macro_function_get_docs(function))?;
        call!(duckdb_v2_function_docs_set_description(docs, &lend(description)))?;
        let signature = get!(duckdb_v2_macro_function_get_signature(function))?;
        let add = |name: &str, default| {
            let kind = DUCKDB_V2_FUNCTION_PARAMETER_KIND_STANDARD;
            call!(duckdb_v2_function_signature_add_parameter(
                signature,
                &lend(name),
                self.any.0,
                default,
                kind
            ))
        };
        let text = get!(duckdb_v2_factory_create_type_from_text(self.factory, &lend("varchar")))?;
        let text = Owned(text, duckdb_v2_logical_type_destroy);
        let absent = Value::new(get!(duckdb_v2_value_create_null(self.factory, text.0))?);
        add("path", null_mut())?;
        options.iter().try_for_each(|name| add(name, absent.0.0))?;
        call!(duckdb_v2_extension_register_macro_function(self.extension, function))
    }

    fn add_replacement(&self) -> Result<()> {
        let scan = Owned(
            get!(duckdb_v2_replacement_scan_create(self.factory))?,
            duckdb_v2_replacement_scan_destroy,
        );
        call!(duckdb_v2_replacement_scan_set_callback(scan.0, Some(replace)))?;
        call!(duckdb_v2_extension_register_replacement_scan(self.extension, scan.0))
    }
}

/// Turns `from 'x.p16a'` into `from p16_games('x.p16a') as x`.
unsafe extern "C" fn replace(
    info: duckdb_v2_replacement_scan_info_handle,
    context: duckdb_v2_context_handle,
    error: *mut duckdb_v2_error_info_handle,
) {
    let body = || {
        let name = Owned(get!(duckdb_v2_replacement_scan_get_name(info))?, duckdb_v2_qname_destroy);
        // Without quotes, `month.p16a` is a name of two parts.
        let part = |at| get!(duckdb_v2_qname_get_part(name.0, at)).map(copy);
        let parts = (0..get!(duckdb_v2_qname_get_part_count(name.0))?).map(part);
        let path = parts.collect::<Result<Vec<_>>>()?.join(".");
        if !scan::may_read_files(context)? || !names_archives(&path) {
            return Ok(());
        }
        let function =
            Owned(get!(duckdb_v2_qname_parse(&lend(GAMES_MACRO)))?, duckdb_v2_qname_destroy);
        call!(duckdb_v2_replacement_scan_set_function_name(info, function.0))?;
        let factory = get!(duckdb_v2_context_get_factory(context))?;
        let argument = Value::new(get!(duckdb_v2_value_create_varchar(factory, &lend(&path)))?);
        call!(duckdb_v2_replacement_scan_add_argument(info, argument.0.0))?;
        let file = std::path::Path::new(path.split('?').next().unwrap_or_default()).file_stem();
        let alias = file.and_then(|name| name.to_str()).unwrap_or(GAMES_MACRO);
        call!(duckdb_v2_replacement_scan_set_alias(info, &lend(alias)))
    };
    // SAFETY: DuckDB gave `error` to this callback.
    unsafe { guard(error, body) }
}
