//! The callbacks of the table function `p16_scan`. Rows reach DuckDB as Arrow arrays, with no copy.

use std::cell::RefCell;

use arrow_array::ffi::{FFI_ArrowArray, FFI_ArrowSchema};
use arrow_array::{Array, StructArray};
use arrow_schema::Schema;
use libduckdb_sys::v2::*;

use super::handle::{Owned, call, get, give, guard, lend, printable};
use super::value::{Conditions, Value};
use crate::Result;
use crate::scan::{BoundScan, Reader, RunningScan};

/// The most rows that DuckDB takes at a time.
const CHUNK_ROWS: u64 = 2048;

type Context = duckdb_v2_context_handle;
type ErrorSlot = *mut duckdb_v2_error_info_handle;

/// What one thread holds.
struct Local {
    reader: Reader,
    /// It cuts Arrow's rows into DuckDB's chunks.
    importer: Owned<_duckdb_v2_arrow_importer>,
    /// The chunk that the last output refers to.
    chunk: Option<Owned<_duckdb_v2_data_chunk>>,
}

/// The value that `give` handed over, from the function that gives it back.
macro_rules! state {
    ($function:ident($info:expr) as $kind:ty) => {{
        let pointer = get!($function($info))?.cast::<$kind>();
        // SAFETY: a callback before this one gave a value of this type, which lives as long as the
        // query. It is `Sync`, or else only one thread has it.
        unsafe { pointer.as_ref() }.ok_or("the scan has not started")?
    }};
}

fn importer(context: Context, schema: &Schema) -> Result<Owned<_duckdb_v2_arrow_importer>> {
    let mut schema = FFI_ArrowSchema::try_from(schema)?;
    let importer =
        get!(duckdb_v2_arrow_importer_create(context, (&raw mut schema).cast(), CHUNK_ROWS))?;
    Ok(Owned(importer, duckdb_v2_arrow_importer_destroy))
}

fn warn(context: Context, bound: &BoundScan) -> Result<()> {
    bound.messages.take().iter().try_for_each(|message| {
        let (level, message) =
            (DUCKDB_V2_LOG_LEVEL::DUCKDB_V2_LOG_LEVEL_WARNING, printable(message));
        call!(duckdb_v2_context_log(
            context,
            level,
            &lend("p16"),
            &lend(&format!("p16: {message}"))
        ))
    })
}

/// p16 reads files by itself, so DuckDB cannot keep it from them.
pub fn may_read_files(context: Context) -> Result<bool> {
    Ok(Value::of_setting(context, "enable_external_access")?.text()?.as_deref() == Some("true"))
}

fn check_access(context: Context) -> Result<()> {
    if may_read_files(context)? {
        Ok(())
    } else {
        Err("enable_external_access is off, so no archive is read".into())
    }
}

pub unsafe extern "C" fn bind(
    info: duckdb_v2_function_bind_info_handle,
    result: duckdb_v2_table_function_bind_info_handle,
    context: Context,
    error: ErrorSlot,
) {
    let body = || {
        check_access(context)?;
        let bound = BoundScan::new(
            Value::new(get!(duckdb_v2_function_bind_get_arg_value(info, 0))?).request()?,
        )?;
        let importer = importer(context, &bound.schema)?;
        let schema =
            Owned(get!(duckdb_v2_arrow_importer_get_schema(importer.0))?, duckdb_v2_schema_destroy);
        for at in 0..bound.schema.fields().len() as u64 {
            let mut name = lend("");
            let kind = get!(duckdb_v2_schema_get_field(schema.0, at, &mut name))?;
            call!(duckdb_v2_table_function_bind_add_result_column(result, &name, kind))?;
        }
        call!(duckdb_v2_table_function_bind_set_cardinality(result, bound.expected_rows, false))?;
        warn(context, &bound)?;
        call!(duckdb_v2_function_bind_set_bind_data(info, &mut give(bound)))
    };
    // SAFETY: DuckDB gave `error` to this callback.
    unsafe { guard(error, body) }
}

/// No condition is accepted, so DuckDB still tests each. An accepted one would also be lost where
/// DuckDB copies a plan, since it binds the copy afresh.
pub unsafe extern "C" fn push_down(
    info: duckdb_v2_table_function_filter_pushdown_info_handle,
    _: Context,
    error: ErrorSlot,
) {
    let body = || {
        let bound =
            state!(duckdb_v2_table_function_filter_pushdown_get_bind_data(info) as BoundScan);
        let predicates = Conditions { info, schema: &bound.schema }.all()?;
        predicates.into_iter().for_each(|predicate| bound.narrow_by(predicate));
        Ok(())
    };
    // SAFETY: DuckDB gave `error` to this callback.
    unsafe { guard(error, body) }
}

pub unsafe extern "C" fn start(
    info: duckdb_v2_table_function_init_global_info_handle,
    context: Context,
    error: ErrorSlot,
) {
    let body = || {
        check_access(context)?;
        let bound = state!(duckdb_v2_table_function_init_global_get_bind_data(info) as BoundScan);
        let column = |at| {
            Ok(get!(duckdb_v2_table_function_init_global_get_column_index(info, at))? as usize)
        };
        let count = get!(duckdb_v2_table_function_init_global_get_column_count(info))?;
        let columns = (0..count).map(column).collect::<Result<Vec<_>>>()?;
        let threads = Value::of_setting(context, "threads")?.text()?.unwrap_or_default().parse()?;
        let running = bound.start(&columns, threads)?;
        call!(duckdb_v2_table_function_init_global_set_max_threads(info, running.threads))?;
        call!(duckdb_v2_table_function_init_global_set_global_state(info, &mut give(running)))
    };
    // SAFETY: DuckDB gave `error` to this callback.
    unsafe { guard(error, body) }
}

pub unsafe extern "C" fn start_thread(
    info: duckdb_v2_table_function_init_local_info_handle,
    context: Context,
    error: ErrorSlot,
) {
    let body = || {
        let running =
            state!(duckdb_v2_table_function_init_local_get_global_state(info) as RunningScan);
        let importer = importer(context, &running.schema)?;
        let local = RefCell::new(Local { reader: Reader::default(), importer, chunk: None });
        call!(duckdb_v2_table_function_init_local_set_local_state(info, &mut give(local)))
    };
    // SAFETY: DuckDB gave `error` to this callback.
    unsafe { guard(error, body) }
}

impl Local {
    /// `None` once no work is left for this thread.
    fn next_chunk(&mut self, running: &RunningScan) -> Result<Option<duckdb_v2_data_chunk_handle>> {
        loop {
            let chunk = get!(duckdb_v2_arrow_importer_next_chunk(self.importer.0))?;
            if !chunk.is_null() {
                return Ok(Some(self.chunk.insert(Owned(chunk, duckdb_v2_data_chunk_destroy)).0));
            }
            let Some(rows) = running.next_rows(&mut self.reader)? else { return Ok(None) };
            // DuckDB takes the array over, and marks ours as released.
            let mut array = FFI_ArrowArray::new(&StructArray::from(rows).into_data());
            call!(duckdb_v2_arrow_importer_append(
                self.importer.0,
                (&raw mut array).cast(),
                true,
                true
            ))?;
        }
    }
}

pub unsafe extern "C" fn read(
    info: duckdb_v2_table_function_exec_info_handle,
    context: Context,
    error: ErrorSlot,
) {
    let body = || {
        let running = state!(duckdb_v2_table_function_exec_get_global_state(info) as RunningScan);
        let local = state!(duckdb_v2_table_function_exec_get_local_state(info) as RefCell<Local>);
        if let Some(chunk) = local.borrow_mut().next_chunk(running)? {
            let output = get!(duckdb_v2_table_function_exec_get_output_chunk(info))?;
            for at in 0..running.schema.fields().len() as u64 {
                let source = get!(duckdb_v2_data_chunk_get_vector(chunk, at))?;
                let target = get!(duckdb_v2_data_chunk_get_vector(output, at))?;
                call!(duckdb_v2_vector_reference(target, source))?;
            }
        }
        warn(context, state!(duckdb_v2_table_function_exec_get_bind_data(info) as BoundScan))
    };
    // SAFETY: DuckDB gave `error` to this callback.
    unsafe { guard(error, body) }
}

/// Says which partition the last rows are from, so that DuckDB can keep the order of the games.
pub unsafe extern "C" fn name_partition(
    info: duckdb_v2_table_function_partition_data_info_handle,
    _: Context,
    error: ErrorSlot,
) {
    let body = || {
        let local =
            state!(duckdb_v2_table_function_partition_data_get_local_state(info) as RefCell<Local>);
        let partition = local.borrow().reader.partition;
        call!(duckdb_v2_table_function_partition_data_set_batch_index(info, partition))
    };
    // SAFETY: DuckDB gave `error` to this callback.
    unsafe { guard(error, body) }
}

pub unsafe extern "C" fn report_progress(
    info: duckdb_v2_table_function_progress_info_handle,
    _: Context,
    error: ErrorSlot,
) {
    let body = || {
        let running =
            state!(duckdb_v2_table_function_progress_get_global_state(info) as RunningScan);
        call!(duckdb_v2_table_function_progress_set_progress(info, running.progress()))
    };
    // SAFETY: DuckDB gave `error` to this callback.
    unsafe { guard(error, body) }
}
