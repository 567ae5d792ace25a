//! What one atom of a script reads. The engine takes it for a stored relation whose key starts with
//! just the columns that the atom knows, so that every join is a seek.

use std::iter::once;
use std::sync::{Mutex, MutexGuard, PoisonError};

use cozo::DataValue;
use smallvec::SmallVec;

use super::graph::{Adjacency, Components, Marks, Vertex};
use super::select::{Reader, Row};
use super::{Datum, Graph, Selection, Tables, Test};
use crate::error::Result;

pub(super) type Tuple = Vec<DataValue>;
pub(super) type Tuples<'t> = Box<dyn Iterator<Item = Result<Tuple>> + 't>;

#[derive(Debug, Clone)]
pub struct View {
    pub reading: Reading,
    pub is_negated: bool,
    /// The position of the atom's clause among those of the script.
    pub clause: usize,
}

#[derive(Debug, Clone)]
pub enum Reading {
    /// The key of the selection, and then `columns`.
    Rows {
        selection: Selection,
        columns: Vec<usize>,
    },
    /// The key of the selection, once, if any row has it.
    Existence(Selection),
    Pairs(Pairs),
    /// The one known value, if it passes.
    Check(Test),
}

/// The steps of a graph, or their closure, as pairs of a start and an end.
#[derive(Debug, Clone)]
pub struct Pairs {
    pub graph: Graph,
    pub is_closure: bool,
    pub question: Question,
    /// They come in the order of a rule's rows, which some aggregates can see.
    pub is_sorted: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Question {
    /// Every pair.
    All,
    /// Each start that has an end.
    Starts,
    /// The pairs whose start is their end.
    Cycles,
    /// The pairs with the known start.
    Ends,
    /// The known start, if it has an end.
    HasEnd,
    /// The known pair, if it is one.
    IsPair,
}

impl View {
    /// How many of its columns have values before it is read.
    pub(super) fn known(&self) -> usize {
        match &self.reading {
            Reading::Rows { selection, .. } | Reading::Existence(selection) => selection.key.len(),
            Reading::Check(_) => 1,
            Reading::Pairs(pairs) => match pairs.question {
                Question::All | Question::Starts | Question::Cycles => 0,
                Question::Ends | Question::HasEnd => 1,
                Question::IsPair => 2,
            },
        }
    }

    pub(super) fn width(&self) -> usize {
        match &self.reading {
            Reading::Rows { columns, .. } => self.known() + columns.len(),
            Reading::Existence(_) | Reading::Check(_) => self.known(),
            Reading::Pairs(Pairs { question: Question::Starts | Question::HasEnd, .. }) => 1,
            Reading::Pairs(_) => 2,
        }
    }

    /// Whether it needs a row of a table that has none.
    pub(super) fn ends_its_clause(&self, tables: &Tables) -> bool {
        let (Reading::Rows { selection, .. } | Reading::Existence(selection)) = &self.reading
        else {
            return false;
        };
        let needed = selection.probes.iter().filter(|probe| probe.holds).map(|it| &it.selection);
        !self.is_negated && needed.chain([selection]).any(|it| tables.is_empty(it.input))
    }

    /// What the script calls it, if it is at this position among the script's views.
    pub fn name(&self, position: usize) -> String {
        format!("v{position}_{}", self.width())
    }
}

/// A [`View`] while its script runs.
pub(super) enum OpenView<'v, 'a> {
    Rows(Reader<'a>, &'v [usize]),
    Existence(Reader<'a>),
    Pairs(OpenPairs<'v, 'a>),
    Check(&'v Test),
}

/// Each tuple ends with a column that means nothing. Were the known values the whole key, the engine
/// would ask for one encoded row, and not for a scan.
fn tuple<'d>(known: &[DataValue], rest: impl ExactSizeIterator<Item = Datum<'d>>) -> Tuple {
    let mut tuple = Vec::with_capacity(known.len() + rest.len() + 1);
    tuple.extend_from_slice(known);
    tuple.extend(rest.map(Datum::to_value));
    tuple.push(DataValue::Null);
    tuple
}

fn only_if(holds: bool, mut known: Tuple) -> Tuples<'static> {
    if !holds {
        return Box::new(std::iter::empty());
    }
    known.push(DataValue::Null);
    Box::new(once(Ok(known)))
}

impl<'v, 'a> OpenView<'v, 'a> {
    pub fn new(view: &'v View, tables: &Tables<'a>) -> Result<Self> {
        Ok(match &view.reading {
            Reading::Rows { selection, columns } => Self::Rows(tables.reader(selection)?, columns),
            Reading::Existence(selection) => Self::Existence(tables.reader(selection)?),
            Reading::Pairs(pairs) => {
                let search = PairSearch {
                    graph: Adjacency::new(&pairs.graph, tables)?,
                    components: Components::default(),
                    seen: Marks::default(),
                };
                Self::Pairs(OpenPairs { pairs, search: Box::new(search.into()) })
            }
            Reading::Check(test) => Self::Check(test),
        })
    }

    /// The tuples that start with `known`.
    pub fn tuples(&self, known: Tuple) -> Result<Tuples<'_>> {
        let key = SmallVec::<[Datum; 4]>::from_iter(known.iter().map(Datum::of));
        let holds = match self {
            Self::Rows(reader, columns) => {
                let mut rows = SmallVec::<[Row; 2]>::new();
                reader.visit(&key, |row| rows.push(row))?;
                drop(key);
                return Ok(Box::new(rows.into_iter().map(move |row| {
                    Ok(tuple(&known, columns.iter().map(|&column| row.get(column))))
                })));
            }
            Self::Existence(reader) => reader.first(&key)?.is_some(),
            Self::Check(test) => test.passes(key[0]),
            Self::Pairs(open) => match open.pairs.question {
                Question::HasEnd | Question::IsPair => open.holds(key[0], key.get(1).copied())?,
                Question::Ends => {
                    let start = open.search().graph.start(key[0])?;
                    return open.pairs_from(start.into_iter().collect());
                }
                Question::All => return open.pairs_from(open.starts()?),
                Question::Starts | Question::Cycles => return open.chosen_starts(),
            },
        };
        drop(key);
        Ok(only_if(holds, known))
    }
}

pub(super) struct OpenPairs<'v, 'a> {
    pairs: &'v Pairs,
    search: Box<Mutex<PairSearch<'a>>>,
}

struct PairSearch<'a> {
    graph: Adjacency<'a>,
    components: Components,
    seen: Marks,
}

impl<'a> OpenPairs<'_, 'a> {
    fn search(&self) -> MutexGuard<'_, PairSearch<'a>> {
        self.search.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Whether `start` has this end, or without one any end.
    fn holds(&self, start: Datum, end: Option<Datum>) -> Result<bool> {
        let PairSearch { graph, components, .. } = &mut *self.search();
        let Some(start) = graph.start(start)? else { return Ok(false) };
        match end {
            Some(end) if self.pairs.is_closure => components.leads(graph, start, end),
            _ => graph.has_step(start, end),
        }
    }

    fn starts(&self) -> Result<Vec<Vertex>> {
        let graph = &mut self.search().graph;
        let mut starts = graph.all_starts()?;
        if self.pairs.is_sorted {
            starts.sort_unstable_by_key(|&start| graph.value(start));
        }
        Ok(starts)
    }

    /// Those that have an end, or that are an end of their own.
    fn chosen_starts(&self) -> Result<Tuples<'_>> {
        let is_cycle = self.pairs.question == Question::Cycles;
        let mut chosen = Vec::new();
        for start in self.starts()? {
            let value = self.search().graph.value(start);
            if self.holds(value, is_cycle.then_some(value))? {
                chosen.push(value);
            }
        }
        let width = if is_cycle { 2 } else { 1 };
        let to_tuple = move |value| Ok(tuple(&[], std::iter::repeat_n(value, width)));
        Ok(Box::new(chosen.into_iter().map(to_tuple)))
    }

    /// The ends of one start are found when its turn comes, so that the pairs are never all held.
    fn pairs_from(&self, starts: Vec<Vertex>) -> Result<Tuples<'_>> {
        Ok(Box::new(starts.into_iter().flat_map(|start| {
            let value = self.search().graph.value(start);
            let (ends, error) = match self.ends(start) {
                Ok(ends) => (ends, None),
                Err(error) => (Vec::new(), Some(Err(error))),
            };
            ends.into_iter().map(move |end| Ok(tuple(&[], [value, end].into_iter()))).chain(error)
        })))
    }

    fn ends(&self, start: Vertex) -> Result<Vec<Datum<'a>>> {
        let PairSearch { graph, seen, .. } = &mut *self.search();
        seen.clear();
        let mut found = Vec::new();
        graph.step(start, seen, &mut found)?;
        let mut followed = 0;
        while self.pairs.is_closure && followed < found.len() {
            graph.step(found[followed], seen, &mut found)?;
            followed += 1;
        }
        let mut ends = Vec::from_iter(found.into_iter().map(|end| graph.value(end)));
        if self.pairs.is_sorted {
            ends.sort_unstable();
        }
        Ok(ends)
    }
}
