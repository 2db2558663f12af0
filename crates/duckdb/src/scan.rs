//! One call of `p16_scan`: what DuckDB knows of it once it is bound, what its threads share while it
//! runs, and what each thread holds.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use arrow_array::{ArrayRef, BooleanArray, RecordBatch, new_null_array};
use arrow_buffer::BooleanBuffer;
use arrow_schema::{DataType, Field, Schema, SchemaRef};
use p16::internal::lazy_pool;
use p16_read::plan::{Partition, Pass, Step, Wanted, Work};
use p16_read::table::SeenRows;
use p16_read::table::pushdown::Predicate;
use p16_read::table::scan::Scan;
use p16_read::{Items, Pool, Warnings};

use crate::Result;
use crate::request::Request;

/// The last column of `p16_scan`. DuckDB looks for Ctrl-C only when it gets rows, and draws its
/// progress only after some tens of chunks. So for each `PAUSE_EVERY` of work, a thread also gives a
/// chunk with one row in which this column is false. The macros drop those rows.
pub const IS_ROW: &str = "p16_is_row";
const PAUSE_EVERY: Duration = Duration::from_millis(5);

/// A guess, which DuckDB uses only to order its joins.
const PLIES_PER_GAME: u64 = 70;

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Warnings that wait until a callback can give them to DuckDB.
#[derive(Clone, Default)]
pub struct Messages(Arc<Mutex<Vec<String>>>);

impl Messages {
    fn warnings(&self) -> Warnings {
        let messages = self.clone();
        Warnings::to(move |message| lock(&messages.0).push(message.to_owned()))
    }

    pub fn take(&self) -> Vec<String> {
        std::mem::take(&mut lock(&self.0))
    }
}

pub struct BoundScan {
    request: Request,
    scan: Scan,
    pub schema: SchemaRef,
    pub expected_rows: u64,
    pub messages: Messages,
    /// The conditions of the query. DuckDB goes on testing them, so they only narrow the scan.
    predicates: Mutex<Vec<Predicate>>,
}

impl BoundScan {
    pub fn new(request: Request) -> Result<BoundScan> {
        let messages = Messages::default();
        let scan = request.open(&messages.warnings())?;
        let mut fields = scan.schema().fields().to_vec();
        fields.push(Field::new(IS_ROW, DataType::Boolean, true).into());
        let games = scan.query.archives().into_iter().map(|it| &it.games);
        let games: u64 = games.map(|it| it.end.zero_based() - it.start.zero_based()).sum();
        let expected_rows = games * if request.is_for_positions()? { PLIES_PER_GAME } else { 1 };
        let (schema, predicates) = (Schema::new(fields).into(), Mutex::default());
        Ok(BoundScan { request, scan, schema, expected_rows, messages, predicates })
    }

    /// DuckDB offers a condition again at each step of its optimizer.
    pub fn narrow_by(&self, predicate: Predicate) {
        let mut predicates = lock(&self.predicates);
        if !predicates.contains(&predicate) {
            predicates.push(predicate);
        }
    }

    /// Starts a scan of the columns with these numbers. DuckDB has so many `threads`.
    pub fn start(&self, columns: &[usize], threads: usize) -> Result<RunningScan> {
        // A prepared statement may run long after it was bound, so files are opened again. At an
        // address that would cost round trips.
        let is_remote = self.scan.query.archives().iter().any(|archive| archive.outline.is_remote);
        let scan =
            if is_remote { self.scan.clone() } else { self.request.open(&Warnings::default())? };
        let schema = Arc::new(self.schema.project(columns)?);
        let mut names = Vec::from_iter(schema.fields().iter().map(|field| field.name().as_str()));
        names.retain(|&name| name != IS_ROW);
        // Some column must be read even to count rows, and this one costs the least.
        names.extend(names.is_empty().then_some("game"));
        let scan = scan.narrowed(&names, &Predicate::All(lock(&self.predicates).clone()))?;

        // Steps such as `unique`, and the filters of a remote archive, do their work while the
        // partitions are handed out, which DuckDB's threads can do only one at a time.
        let has_early_work = is_remote || scan.query.has_step(Step::chooses);
        let pool = if has_early_work { (**lazy_pool(threads)).clone()? } else { Pool::CALLER };
        let wanted = Wanted { ignores_left_out: true, ..scan.stored_columns().into() };
        let work = Pass::new(&scan.query, pool, self.messages.warnings()).work(&scan.query, wanted);
        Ok(RunningScan {
            threads: if scan.is_in_order() { 1 } else { scan.query.blocks().max(1) },
            blocks: scan.query.blocks(),
            blocks_started: AtomicU64::new(0),
            work: Mutex::new(Box::new(work.zip(1..).map(|(work, number)| Ok((number, work?))))),
            seen: Mutex::default(),
            scan,
            schema,
        })
    }
}

pub struct RunningScan {
    scan: Scan,
    pub schema: SchemaRef,
    /// The most threads that can share the work.
    pub threads: u64,
    /// The partitions that no thread has taken yet, with their numbers.
    work: Mutex<Items<(u64, Work<Partition>)>>,
    seen: Mutex<SeenRows>,
    blocks: u64,
    blocks_started: AtomicU64,
}

/// What one of DuckDB's threads is reading.
#[derive(Default)]
pub struct Reader {
    /// The number of its partition. DuckDB puts the rows of all threads in order by it.
    pub partition: u64,
    rows: Option<Items<RecordBatch>>,
    /// The time of its work for which it has not paused yet.
    worked: Duration,
}

impl RunningScan {
    /// From 0 to 1.
    pub fn progress(&self) -> f64 {
        self.blocks_started.load(Relaxed) as f64 / self.blocks.max(1) as f64
    }

    /// At least one row, or `None` once no work is left for this thread.
    pub fn next_rows(&self, reader: &mut Reader) -> Result<Option<RecordBatch>> {
        while reader.worked < PAUSE_EVERY {
            let start = Instant::now();
            if let Some(rows) = reader.rows.as_mut().and_then(Iterator::next) {
                reader.worked += start.elapsed();
                return self.in_schema(Some(&rows?)).map(Some);
            }
            let Some((number, work)) = lock(&self.work).next().transpose()? else {
                return Ok(None);
            };
            if let Work::Games(partition) = work {
                self.blocks_started.fetch_max(partition.sequence(), Relaxed);
                reader.rows = Some(self.scan.rows_of(partition.read()?.0, &self.seen)?);
                reader.partition = number;
            }
            reader.worked += start.elapsed();
        }
        reader.worked -= PAUSE_EVERY;
        self.in_schema(None).map(Some)
    }

    /// The columns that DuckDB asked for. With no `rows`, it is the row that stands for a pause.
    fn in_schema(&self, rows: Option<&RecordBatch>) -> Result<RecordBatch> {
        let len = rows.map_or(1, RecordBatch::num_rows);
        let arrays = self.schema.fields().iter().map(|field| -> ArrayRef {
            match rows.and_then(|rows| rows.column_by_name(field.name())) {
                Some(array) => Arc::clone(array),
                None if field.name() != IS_ROW => new_null_array(field.data_type(), len),
                None if rows.is_some() => {
                    Arc::new(BooleanArray::new(BooleanBuffer::new_set(len), None))
                }
                None => Arc::new(BooleanArray::from(vec![false])),
            }
        });
        Ok(RecordBatch::try_new(Arc::clone(&self.schema), arrays.collect())?)
    }
}
