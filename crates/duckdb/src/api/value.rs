//! Reads DuckDB's values, settings and conditions.

use arrow_schema::Schema;
use libduckdb_sys::v2::DUCKDB_V2_EXPRESSION_TYPE::*;
use libduckdb_sys::v2::DUCKDB_V2_LOGICAL_TYPE_ID::*;
use libduckdb_sys::v2::*;
use p16_read::table::pushdown::{Comparison, Constant, Predicate};

use super::handle::{Owned, copy, get, lend};
use crate::Result;
use crate::request::{Argument, Request};

/// A longer list after `in` is left to DuckDB.
const MOST_LISTED: u64 = 5000;

pub struct Value(pub Owned<_duckdb_v2_value>);

impl Value {
    pub fn new(handle: duckdb_v2_value_handle) -> Value {
        Value(Owned(handle, duckdb_v2_value_destroy))
    }

    pub fn of_setting(context: duckdb_v2_context_handle, name: &str) -> Result<Value> {
        let config = get!(duckdb_v2_context_get_config(context))?;
        let mut value = std::ptr::null_mut();
        get!(duckdb_v2_config_get_option_value(config, &lend(name), &mut value))?;
        Ok(Value::new(value))
    }

    fn kind(&self) -> Result<Owned<_duckdb_v2_logical_type>> {
        Ok(Owned(get!(duckdb_v2_value_get_logical_type(self.0.0))?, duckdb_v2_logical_type_destroy))
    }

    /// `None` for null.
    fn type_id(&self) -> Result<Option<DUCKDB_V2_LOGICAL_TYPE_ID>> {
        let kind = self.kind()?;
        let is_null = get!(duckdb_v2_value_is_null(self.0.0))?;
        (!is_null).then(|| get!(duckdb_v2_logical_type_get_id(kind.0))).transpose()
    }

    /// Any value as DuckDB writes it. `None` for null.
    pub fn text(&self) -> Result<Option<String>> {
        if self.type_id()?.is_none() {
            return Ok(None);
        }
        let len = get!(duckdb_v2_value_to_string(self.0.0, std::ptr::null_mut(), 0))?;
        let mut bytes = vec![0_u8; len as usize + 1];
        get!(duckdb_v2_value_to_string(self.0.0, bytes.as_mut_ptr().cast(), len + 1))?;
        bytes.pop();
        Ok(Some(String::from_utf8(bytes)?))
    }

    fn children(&self) -> Result<Vec<Value>> {
        let child = |at| get!(duckdb_v2_value_get_child(self.0.0, at)).map(Value::new);
        (0..get!(duckdb_v2_value_get_child_count(self.0.0))?).map(child).collect()
    }

    /// The struct in which a macro passes on all of its arguments.
    pub fn request(&self) -> Result<Request> {
        if self.type_id()? != Some(DUCKDB_V2_LOGICAL_TYPE_ID_STRUCT) {
            return Err("p16_scan only serves p16_games and p16_positions".into());
        }
        let (kind, mut request) = (self.kind()?, Request(Default::default()));
        for (at, field) in (0..).zip(self.children()?) {
            let mut name = lend("");
            drop(Value::new(get!(duckdb_v2_logical_type_get_param(kind.0, at, &mut name))?));
            let argument = match field.type_id()? {
                Some(DUCKDB_V2_LOGICAL_TYPE_ID_LIST | DUCKDB_V2_LOGICAL_TYPE_ID_ARRAY) => {
                    Some(Argument::List(
                        field.children()?.iter().map(Value::text).collect::<Result<_>>()?,
                    ))
                }
                _ => field.text()?.map(Argument::Text),
            };
            request.0.extend(argument.map(|argument| (copy(name), argument)));
        }
        Ok(request)
    }

    fn constant(&self) -> Result<Option<Constant>> {
        let value = self.0.0;
        Ok(Some(match self.type_id()? {
            Some(DUCKDB_V2_LOGICAL_TYPE_ID_INTEGER | DUCKDB_V2_LOGICAL_TYPE_ID_BIGINT) => {
                Constant::Integer(get!(duckdb_v2_value_get_bigint(value))?)
            }
            Some(DUCKDB_V2_LOGICAL_TYPE_ID_VARCHAR) => {
                Constant::Text(copy(get!(duckdb_v2_value_get_varchar(value))?))
            }
            Some(DUCKDB_V2_LOGICAL_TYPE_ID_DATE) => {
                Constant::Date(get!(duckdb_v2_value_get_date(value))?)
            }
            Some(DUCKDB_V2_LOGICAL_TYPE_ID_TIMESTAMP_TZ) => {
                Constant::Timestamp(get!(duckdb_v2_value_get_timestamp_tz(value))?)
            }
            _ => return Ok(None),
        }))
    }
}

/// The conditions that DuckDB offers to a scan with these columns.
pub struct Conditions<'a> {
    pub info: duckdb_v2_table_function_filter_pushdown_info_handle,
    pub schema: &'a Schema,
}

/// One side of a comparison.
enum Operand {
    Column(String),
    Constant(Constant),
    Other,
}

impl Conditions<'_> {
    pub fn all(&self) -> Result<Vec<Predicate>> {
        let count = get!(duckdb_v2_table_function_filter_pushdown_get_filter_count(self.info))?;
        let read = |at| {
            self.predicate(get!(duckdb_v2_table_function_filter_pushdown_get_filter(
                self.info, at
            ))?)
        };
        (0..count).map(read).collect()
    }

    /// A column under a collation is wrapped in a function, and so is `Other`.
    fn operand(&self, node: duckdb_v2_expression_handle) -> Result<Operand> {
        Ok(match get!(duckdb_v2_expression_get_type(node))? {
            DUCKDB_V2_EXPRESSION_TYPE_BOUND_COLUMN_REF => {
                let at = get!(duckdb_v2_expression_column_ref_get_index(node))?;
                let at =
                    get!(duckdb_v2_table_function_filter_pushdown_get_column_index(self.info, at))?;
                let field = self.schema.fields().get(at as usize);
                field.map_or(Operand::Other, |field| Operand::Column(field.name().clone()))
            }
            DUCKDB_V2_EXPRESSION_TYPE_VALUE_CONSTANT => {
                let value = Value::new(get!(duckdb_v2_expression_constant_get_value(node))?);
                value.constant()?.map_or(Operand::Other, Operand::Constant)
            }
            _ => Operand::Other,
        })
    }

    fn predicate(&self, node: duckdb_v2_expression_handle) -> Result<Predicate> {
        let count = get!(duckdb_v2_expression_get_child_count(node))?;
        let child = |at| get!(duckdb_v2_expression_get_child(node, at));
        let parts = || (0..count).map(|at| self.predicate(child(at)?)).collect::<Result<_>>();
        // It compares the first child with another.
        let compare = |comparison: Comparison, other| -> Result<Predicate> {
            Ok(match (self.operand(child(0)?)?, self.operand(child(other)?)?) {
                (Operand::Column(name), Operand::Constant(it)) => {
                    Predicate::Compare(name, comparison, it)
                }
                (Operand::Constant(it), Operand::Column(name)) => {
                    Predicate::Compare(name, comparison.mirrored(), it)
                }
                _ => Predicate::UNKNOWN,
            })
        };
        match get!(duckdb_v2_expression_get_type(node))? {
            DUCKDB_V2_EXPRESSION_TYPE_CONJUNCTION_AND => parts().map(Predicate::All),
            DUCKDB_V2_EXPRESSION_TYPE_CONJUNCTION_OR => parts().map(Predicate::Any),
            DUCKDB_V2_EXPRESSION_TYPE_COMPARE_EQUAL
            | DUCKDB_V2_EXPRESSION_TYPE_COMPARE_NOT_DISTINCT_FROM => compare(Comparison::Equal, 1),
            DUCKDB_V2_EXPRESSION_TYPE_COMPARE_NOTEQUAL => compare(Comparison::Unequal, 1),
            DUCKDB_V2_EXPRESSION_TYPE_COMPARE_LESSTHAN => compare(Comparison::Less, 1),
            DUCKDB_V2_EXPRESSION_TYPE_COMPARE_LESSTHANOREQUALTO => compare(Comparison::AtMost, 1),
            DUCKDB_V2_EXPRESSION_TYPE_COMPARE_GREATERTHAN => compare(Comparison::Greater, 1),
            DUCKDB_V2_EXPRESSION_TYPE_COMPARE_GREATERTHANOREQUALTO => {
                compare(Comparison::AtLeast, 1)
            }
            // DuckDB finds a child by walking all of them, so reading a list takes quadratic time.
            DUCKDB_V2_EXPRESSION_TYPE_COMPARE_IN if count <= MOST_LISTED => (1..count)
                .map(|at| compare(Comparison::Equal, at))
                .collect::<Result<_>>()
                .map(Predicate::Any),
            DUCKDB_V2_EXPRESSION_TYPE_COMPARE_BETWEEN => Ok(Predicate::All(vec![
                compare(Comparison::AtLeast, 1)?,
                compare(Comparison::AtMost, 2)?,
            ])),
            _ => Ok(Predicate::UNKNOWN),
        }
    }
}
