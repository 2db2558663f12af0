//! Record batches of games as CSV. A list of moves has spaces between them, and any other nested
//! value is JSON.

use arrow_array::cast::AsArray;
use arrow_array::types::{
    Date32Type, Float64Type, Int32Type, Int64Type, TimestampMicrosecondType, UInt16Type,
};
use arrow_array::{Array, RecordBatch};
use arrow_schema::DataType;
use serde_json::Value;

use crate::export::csv::CsvLines;

pub fn lines(rows: &RecordBatch) -> Vec<u8> {
    let mut lines = CsvLines::new();
    for row in 0..rows.num_rows() {
        for array in rows.columns() {
            match value(array, row) {
                Value::Null => lines.push(b""),
                Value::String(text) => lines.push_text(text.as_bytes()),
                Value::Array(items) if items.iter().all(Value::is_string) => {
                    let moves: Vec<&str> = items.iter().filter_map(Value::as_str).collect();
                    lines.push_text(moves.join(" ").as_bytes());
                }
                other => lines.push(other.to_string().as_bytes()),
            }
        }
        lines.end_row();
    }
    lines.finish()
}

fn value(array: &dyn Array, row: usize) -> Value {
    match array.data_type() {
        _ if array.is_null(row) => Value::Null,
        DataType::Utf8 => array.as_string::<i32>().value(row).into(),
        DataType::UInt16 => array.as_primitive::<UInt16Type>().value(row).into(),
        DataType::Int32 => array.as_primitive::<Int32Type>().value(row).into(),
        DataType::Int64 => array.as_primitive::<Int64Type>().value(row).into(),
        DataType::Float64 => array.as_primitive::<Float64Type>().value(row).into(),
        DataType::Date32 => {
            array.as_primitive::<Date32Type>().value_as_date(row).map(|it| it.to_string()).into()
        }
        DataType::Timestamp(..) => {
            let time = array.as_primitive::<TimestampMicrosecondType>().value_as_datetime(row);
            time.map(|it| format!("{}T{}Z", it.date(), it.time())).into()
        }
        DataType::List(_) => {
            let items = array.as_list::<i32>().value(row);
            (0..items.len()).map(|item| value(&items, item)).collect()
        }
        DataType::Struct(fields) => {
            let members = fields.iter().zip(array.as_struct().columns());
            let known = members.filter(|(_, array)| array.is_valid(row));
            known.map(|(field, array)| (field.name(), value(array, row))).collect()
        }
        DataType::Map(..) => {
            let entries = array.as_map().value(row);
            let keys = entries.column(0).as_string::<i32>();
            (0..keys.len()).map(|at| (keys.value(at), value(entries.column(1), at))).collect()
        }
        other => unreachable!("no column has the type {other}"),
    }
}
