//! The macros that are defined at the present point of a translation unit.
//!
//! A guarded header is read once for all the units that include it. Its definitions stay in one shared
//! table, and a unit has a set of the headers whose definitions it sees.

use rustc_hash::FxHashMap;

use super::directives::{Macro, WordKey};
use super::expansion::Binding;
use crate::extract::facts::Activity;

/// Only this many of the latest definitions of one name are searched.
const MAX_NAMESAKES: usize = 256;

/// Numbers the readings of headers that are shared.
pub type HeaderId = usize;

#[derive(Default, Clone)]
struct Bits(Vec<u64>);

impl Bits {
    fn has(&self, bit: usize) -> bool {
        self.0.get(bit / 64).is_some_and(|word| word >> (bit % 64) & 1 == 1)
    }

    fn add(&mut self, bit: usize) {
        self.0.resize(self.0.len().max(bit / 64 + 1), 0);
        self.0[bit / 64] |= 1 << (bit % 64);
    }

    fn add_all(&mut self, other: &Self) {
        self.0.resize(self.0.len().max(other.0.len()), 0);
        for (own, other) in self.0.iter_mut().zip(&other.0) {
            *own |= other;
        }
    }
}

/// A set of shared headers.
#[derive(Default, Clone)]
pub struct Headers {
    included: Bits,
    /// Only under a condition that is unlikely.
    doubtful: Bits,
}

impl Headers {
    pub fn add(&mut self, header: HeaderId) {
        self.included.add(header);
    }

    pub fn has(&self, header: HeaderId) -> bool {
        self.included.has(header)
    }

    pub fn add_all(&mut self, other: &Self) {
        self.included.add_all(&other.included);
        self.doubtful.add_all(&other.doubtful);
    }

    /// Goes back to `earlier`, at the end of a branch that is not taken.
    pub fn restore(&mut self, earlier: Self, branch: Activity) {
        let later = std::mem::replace(self, earlier);
        if branch == Activity::Unlikely {
            self.doubtful.add_all(&later.included);
            self.doubtful.add_all(&later.doubtful);
        }
    }
}

/// A `#define`, or without a definition an `#undef`.
struct Event<'a> {
    definition: Option<&'a Macro>,
    /// There is none if it belongs to the unit alone.
    header: Option<HeaderId>,
    /// The least of the branches around it that have ended.
    activity: Activity,
}

#[derive(Default)]
pub struct MacroTable<'a> {
    /// In the order in which they were read.
    events: Vec<Event<'a>>,
    shared: FxHashMap<WordKey, Vec<usize>>,
    local: FxHashMap<WordKey, Vec<usize>>,
    /// The headers that the unit has included so far.
    pub headers: Headers,
}

/// What the table has for a name.
#[derive(Default)]
pub struct Lookup<'a> {
    /// There is none if no directive that is likely to be on names it.
    pub binding: Option<Binding<'a>>,
    /// A later directive that is unlikely may change it.
    pub is_in_doubt: bool,
    /// The latest definition in a branch that is not taken.
    pub dormant: Option<&'a Macro>,
}

impl<'a> MacroTable<'a> {
    pub fn start_unit(&mut self) {
        self.local.clear();
        self.headers = Headers::default();
    }

    /// Gives the number of the event.
    pub fn set(
        &mut self,
        name: WordKey,
        definition: Option<&'a Macro>,
        header: Option<HeaderId>,
    ) -> usize {
        let names = if header.is_some() { &mut self.shared } else { &mut self.local };
        names.entry(name).or_default().push(self.events.len());
        self.events.push(Event { definition, header, activity: Activity::On });
        self.events.len() - 1
    }

    /// Says that a branch around the event has ended.
    pub fn limit(&mut self, event: usize, branch: Activity) {
        let activity = &mut self.events[event].activity;
        *activity = branch.min(*activity);
    }

    /// The definition that the unit itself, or its compiler's arguments, give to a name.
    pub fn local_definition(&self, name: WordKey) -> Option<&'a Macro> {
        let mut events = latest(&self.local, name).map(|event| &self.events[event]);
        events.find(|event| event.activity.is_taken())?.definition
    }

    pub fn lookup(&self, name: WordKey) -> Lookup<'a> {
        let mut shared = latest(&self.shared, name).peekable();
        let mut local = latest(&self.local, name).peekable();
        let mut found = Lookup::default();
        while let Some(event) =
            if shared.peek() > local.peek() { shared.next() } else { local.next() }
        {
            let Event { definition, header, activity } = self.events[event];
            let activity = match header {
                Some(header) if self.headers.included.has(header) => activity,
                Some(header) if self.headers.doubtful.has(header) => {
                    activity.min(Activity::Unlikely)
                }
                Some(_) => continue,
                None => activity,
            };
            if activity.is_taken() {
                let is_sure = activity == Activity::On && !found.is_in_doubt;
                found.binding = Some(Binding { definition, is_sure });
                break;
            }
            found.is_in_doubt |= activity == Activity::Unlikely;
            found.dormant = found.dormant.or(definition);
        }
        found
    }
}

fn latest(names: &FxHashMap<WordKey, Vec<usize>>, name: WordKey) -> impl Iterator<Item = usize> {
    names.get(&name).into_iter().flatten().rev().take(MAX_NAMESAKES).copied()
}
