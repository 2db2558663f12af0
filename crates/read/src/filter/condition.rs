//! What every kind of filter provides, and the `Filter` that holds one.

use std::any::Any;
use std::fmt::Debug;
use std::panic::RefUnwindSafe;
use std::sync::Arc;

use crate::archive::{BlockInfo, ColumnSet};
use crate::batch::Batch;
use crate::search::scout::Paging;
use p16_chess::error::{Error, Result};

/// Whether a game passes. `None` says that it lacks the tag that the condition is about. Such a
/// game is left out, and the user is told how many there were.
pub type Verdict = Option<bool>;

/// The kind of work that a test takes. Filters are tested in this order, the cheapest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cost {
    /// It reads only what every open block has, such as results and variants.
    NoTags,
    /// It reads numbers, or tags that have few values.
    ShortTags,
    /// It reads tags of free text, such as Event or Round.
    TextTags,
    /// It reads clocks, evaluations or comments, or names openings.
    Notes,
    /// It needs the length of the main line. From here on, a problem game is known only in part.
    Length,
    FirstMoves,
    Positions,
    Sequences,
}

/// A test of games, with its value parsed.
pub trait Condition: Any + Debug + Send + Sync + RefUnwindSafe {
    /// What `test` costs, and the columns that it reads. A server is asked for those ahead of time.
    fn needs(&self) -> (Cost, ColumnSet);

    /// A verdict for each game of a batch, in order.
    fn test(&self, batch: &mut Batch) -> Result<Vec<Verdict>>;

    /// What a game with the verdict `None` lacks. It completes "left out 3 games that have no".
    fn lacked(&self) -> String {
        "such tag".into()
    }

    /// Whether any game of a block may pass, to judge by the block table alone. If not, the block
    /// is never read.
    fn may_pass(&self, _block: ListedBlock<'_>) -> bool {
        true
    }

    /// A remark for people, if the value is valid but most likely not what they meant.
    fn hint(&self) -> Option<String> {
        None
    }
}

/// A block as the block table describes it.
#[derive(Clone, Copy)]
pub struct ListedBlock<'a> {
    pub info: &'a BlockInfo,
    /// Whether the ratings and dates of its summary can be relied on. In old archives they cannot.
    pub covers_tags: bool,
    /// Whether the games with the verdict `None` are wanted too, so that they can be counted.
    pub counts_left_out: bool,
}

/// A condition on a game, for `Selection::filter`.
///
/// Filters have the names and the values of the flags of `p16 find`, which `docs/queries.md` lists.
/// A range is `A..B` with both ends included and either left out, or one value. A list has commas,
/// and any item may match. Several names of players go one to a line, and a flag that takes no
/// value has an empty one.
///
/// ```
/// # use p16_read::filter::Filter;
/// let strong = Filter::new("elo", "2200..")?;
/// let rook_ending = Filter::new("material", "KRPkr")?.either_side();
/// let humans = Filter::new("no-bots", "")?;
/// # Ok::<(), p16_chess::error::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Filter {
    pub(crate) condition: Arc<dyn Condition>,
    /// The `skip` and `limit` of a Scoutfish query.
    pub(crate) paging: Paging,
    /// The filter's name and the start of its value, for messages.
    pub(crate) label: Arc<str>,
    /// Whether it takes a value and was given none, as by a variable that a script has not set.
    pub(super) is_blank: bool,
    /// Whether it stands for a condition of SQL, which leaves out games that lack a tag in silence.
    pub(crate) is_silent: bool,
}

impl Filter {
    /// A remark for people, if the value is valid but most likely not what they meant.
    ///
    /// ```
    /// # use p16_read::filter::Filter;
    /// assert!(Filter::new("time-control", "3+2")?.hint().is_some());
    /// assert!(Filter::new("time-control", "180+2")?.hint().is_none());
    /// # Ok::<(), p16_chess::error::Error>(())
    /// ```
    pub fn hint(&self) -> Option<String> {
        self.condition.hint()
    }
}

/// These methods serve p16 itself, and are not part of its API.
#[doc(hidden)]
impl Filter {
    pub fn of(condition: impl Condition) -> Filter {
        let condition = Arc::new(condition);
        Filter {
            condition,
            paging: Paging::default(),
            label: "".into(),
            is_blank: false,
            is_silent: false,
        }
    }

    /// The same filter, which messages call by `label`.
    pub fn labelled(self, label: &str) -> Filter {
        Filter { label: label.into(), ..self }
    }

    /// The filter's condition, if that is of this type.
    pub fn get<C: Condition>(&self) -> Option<&C> {
        (&*self.condition as &dyn Any).downcast_ref()
    }

    /// Whether the two are clones of one filter.
    pub fn is(&self, other: &Filter) -> bool {
        Arc::ptr_eq(&self.condition, &other.condition)
    }

    pub fn cost(&self) -> Cost {
        self.condition.needs().0
    }

    pub fn reads_tags(&self) -> bool {
        (Cost::ShortTags..Cost::Length).contains(&self.cost())
    }

    pub fn reads_moves(&self) -> bool {
        self.cost() >= Cost::Length
    }

    /// Fails if its value is empty. Most such filters let every game pass.
    pub fn check_has_value(&self) -> Result<()> {
        match self.is_blank {
            true => {
                Err(Error::argument(format_args!("the filter {} has an empty value", self.label)))
            }
            false => Ok(()),
        }
    }

    /// Whether it counts games, as the `skip` and `limit` of a Scoutfish query do.
    pub fn has_paging(&self) -> bool {
        self.paging.skip > 0 || self.paging.limit.is_some()
    }
}

/// Reads a list with commas. `expected` describes an item, for the error message.
pub(super) fn list<T>(
    text: &str,
    expected: &str,
    read: impl Fn(&str) -> Option<T>,
) -> Result<Vec<T>, String> {
    let item = |item: &str| read(item).ok_or_else(|| format!("\"{item}\" is not {expected}"));
    text.split(',').map(str::trim).map(item).collect()
}
