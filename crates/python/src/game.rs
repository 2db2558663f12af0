//! A game as a Python object, and the iterator that hands games out.

use std::sync::{Mutex, PoisonError};

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyList, PyString, PyTuple};

use super::{Raise, printable};
use p16_chess::game::{Score, decode_text};
use p16_chess::pgn::Reader;
use p16_chess::pgn::notes::read_stated;
use p16_read::archive::GameNumber;
use p16_read::{Batch, Items};

/// A game of an archive. Each attribute is computed when it is read.
#[pyclass(frozen, module = "p16")]
pub struct Game(p16::Game);

impl Game {
    /// Decodes one of the games that a batch selects, counted from 0 among them.
    pub fn read(batch: &mut Batch, nth: usize) -> p16::Result<Game> {
        batch.game(nth).map(Game)
    }
}

fn line_dict<'py>(py: Python<'py>, line: &p16::Line) -> PyResult<Bound<'py, PyDict>> {
    let moves = PyList::empty(py);
    for p16::Move { uci, san, nags, comment, side_lines, .. } in &line.moves {
        let (fields, lines) = (PyDict::new(py), PyList::empty(py));
        side_lines.iter().try_for_each(|line| lines.append(line_dict(py, line)?))?;
        fields.set_item("uci", uci)?;
        fields.set_item("san", san)?;
        fields.set_item("nags", PyList::new(py, nags)?)?;
        fields.set_item("comment", comment)?;
        fields.set_item("side_lines", lines)?;
        moves.append(fields)?;
    }
    let fields = PyDict::new(py);
    fields.set_item("comment", &line.comment)?;
    fields.set_item("moves", moves).map(|()| fields)
}

#[pymethods]
impl Game {
    /// The game's number in its archive, from 1.
    #[getter]
    fn number(&self) -> u64 {
        self.0.number()
    }

    /// Each tag's name and value. Of two tags with one name, the first counts.
    #[getter]
    fn tags<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let tags = PyDict::new(py);
        for (name, value) in self.0.tags() {
            let name = PyString::new(py, &name);
            if !tags.contains(&name)? {
                tags.set_item(name, value)?;
            }
        }
        Ok(tags)
    }

    /// The main line in UCI.
    #[getter]
    fn moves<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyList>> {
        let mut moves = Vec::with_capacity(self.0.words().len());
        self.0.each_uci(|text| moves.push(PyString::new(py, &decode_text(text))));
        PyList::new(py, moves)
    }

    /// The main line in standard algebraic notation.
    #[getter]
    fn san(&self) -> Vec<String> {
        self.0.san()
    }

    /// The main line as .p16 words in the `squares` layout, without marks.
    #[getter]
    fn words(&self) -> Vec<u16> {
        self.0.words().collect()
    }

    /// `1-0`, `0-1`, `1/2-1/2` or `*`.
    #[getter]
    fn result(&self) -> &'static str {
        self.0.result().as_str()
    }

    /// For each ply, the seconds left to its mover, or None.
    #[getter]
    fn clocks(&self) -> Vec<Option<f64>> {
        self.0.clocks().map(|clock| Some(clock?.as_millis() as f64 / 1000.0)).collect()
    }

    /// For each ply, `{"cp": 25}`, `{"mate": -3}` or None, from White's side.
    #[getter]
    fn evals<'py>(&self, py: Python<'py>) -> PyResult<Vec<Option<Bound<'py, PyDict>>>> {
        let as_dict = |eval| {
            let dict = PyDict::new(py);
            match eval {
                Score::Centipawns(number) => dict.set_item("cp", number),
                Score::Mate(number) => dict.set_item("mate", number),
            }
            .map(|()| dict)
        };
        (0..self.0.words().len())
            .map(|ply| self.0.parsed.score(ply).map(as_dict).transpose())
            .collect()
    }

    /// Why the main line cannot be replayed to its end, or None.
    #[getter]
    fn problem(&self) -> Option<&str> {
        self.0.problem()
    }

    /// The plies at which the filters of positions and moves matched.
    #[getter]
    fn matches(&self) -> &[usize] {
        self.0.matches()
    }

    /// The original text.
    #[getter]
    fn pgn(&self) -> PyResult<String> {
        Ok(decode_text(&self.0.pgn().raise()?).into_owned())
    }

    /// The main line as a dict of its first `comment` and its `moves`. Each move is a dict of `uci`,
    /// `san`, `nags`, `comment` and `side_lines`, which are lines too.
    #[getter]
    fn tree<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        line_dict(py, &self.0.tree().raise()?)
    }

    fn __repr__(&self) -> String {
        let [white, black] =
            ["White", "Black"].map(|side| printable(self.0.tag(side).as_deref().unwrap_or("?")));
        format!("<p16.Game {}: {white} - {black}, {}>", self.number(), self.result())
    }

    /// A game is pickled as its text.
    fn __reduce__<'py>(
        &self,
        py: Python<'py>,
    ) -> PyResult<(Bound<'py, PyAny>, Bound<'py, PyTuple>)> {
        let state = (self.number(), PyBytes::new(py, &self.0.pgn().raise()?), self.matches());
        Ok((py.get_type::<Game>().getattr("_from_text")?, state.into_pyobject(py)?))
    }

    #[staticmethod]
    fn _from_text(number: u64, text: &[u8], matches: Vec<usize>) -> PyResult<Game> {
        let (number_in_archive, parsed) = (GameNumber::from_one_based(number), Default::default());
        let mut game = p16::Game { number: number_in_archive, parsed, matches };
        match Reader::new(text).read(&mut game.parsed) {
            Ok(Some(place)) if place.end == text.len() => {
                read_stated(&mut game.parsed);
                Ok(Game(game))
            }
            _ => Err(PyValueError::new_err(format!("game {number}: its text is not one game"))),
        }
    }
}

/// The iterator of a `p16.Selection`.
#[pyclass(module = "p16._native")]
pub struct Games {
    /// The lock is never taken. It is there because a Python class must be `Sync`.
    cursor: Mutex<Cursor>,
}

struct Cursor {
    batches: Items<Batch>,
    current: Option<Batch>,
    /// How many games of the current batch were returned.
    taken: usize,
}

impl Games {
    pub fn new(batches: Items<Batch>) -> Games {
        Games { cursor: Mutex::new(Cursor { batches, current: None, taken: 0 }) }
    }
}

#[pymethods]
impl Games {
    fn __iter__(this: PyRef<'_, Self>) -> PyRef<'_, Self> {
        this
    }

    fn __next__(&mut self, py: Python<'_>) -> PyResult<Option<Game>> {
        let Cursor { batches, current, taken } =
            self.cursor.get_mut().unwrap_or_else(PoisonError::into_inner);
        loop {
            if let Some(batch) = current.as_mut().filter(|batch| *taken < batch.games.len()) {
                let nth = *taken;
                *taken += 1;
                // Only the first game is slow enough to release the GIL for: it decodes the columns.
                let game = if nth == 0 {
                    py.detach(|| Game::read(batch, 0))
                } else {
                    Game::read(batch, nth)
                };
                return game.raise().map(Some);
            }
            py.check_signals()?;
            let Some(batch) = py.detach(|| batches.next()) else { return Ok(None) };
            *current = Some(batch.raise()?);
            *taken = 0;
        }
    }
}
