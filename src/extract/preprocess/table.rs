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
    /// If it belongs to the unit, the shared events of its name that the unit had included before.
    earlier: Vec<usize>,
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
    /// A later directive that is unlikely, or one that is not searched, may change it.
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
        let shared = latest(&self.shared, name).take_while(|_| header.is_none());
        let earlier = shared.filter(|&event| self.is_included(event)).collect();
        let names = if header.is_some() { &mut self.shared } else { &mut self.local };
        names.entry(name).or_default().push(self.events.len());
        self.events.push(Event { definition, header, activity: Activity::On, earlier });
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

    fn is_included(&self, event: usize) -> bool {
        self.events[event].header.is_some_and(|header| self.headers.has(header))
    }

    /// The events, latest first, of headers that were read for an earlier unit, and that this one has
    /// included since its own last event. One definition replaces another only after an `#undef`.
    fn overriding(&self, name: WordKey) -> Vec<usize> {
        let is_taken = |&event: &usize| self.events[event].activity.is_taken();
        let Some(own) = latest(&self.local, name).find(is_taken) else { return Vec::new() };
        let is_new =
            |&event: &usize| self.is_included(event) && !self.events[own].earlier.contains(&event);
        let later = Vec::from_iter(latest(&self.shared, name).filter(is_new));
        let undefines = |&event: &usize| self.events[event].definition.is_none();
        if undefines(&own) || later.iter().any(undefines) { later } else { Vec::new() }
    }

    pub fn lookup(&self, name: WordKey) -> Lookup<'a> {
        let mut shared = latest(&self.shared, name).peekable();
        let mut local = latest(&self.local, name).peekable();
        let as_read = std::iter::from_fn(|| {
            if shared.peek() > local.peek() { shared.next() } else { local.next() }
        });
        let mut found = Lookup::default();
        for event in self.overriding(name).into_iter().chain(as_read) {
            let Event { definition, header, activity, .. } = self.events[event];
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
                return found;
            }
            found.is_in_doubt |= activity == Activity::Unlikely;
            found.dormant = found.dormant.or(definition);
        }
        found.is_in_doubt |= self.shared.get(&name).is_some_and(|all| all.len() > MAX_NAMESAKES);
        found
    }
}

fn latest(names: &FxHashMap<WordKey, Vec<usize>>, name: WordKey) -> impl Iterator<Item = usize> {
    names.get(&name).into_iter().flatten().rev().take(MAX_NAMESAKES).copied()
}
