//! Follows the directives of a project's translation units, and so finds the view of each file.
//!
//! A branch that is off is followed too, since its code is indexed. What it defines ends with it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::condition;
use super::directives::{Directive, Macro, Outline, WordKey};
use super::expansion::{Binding, Macros};
use super::lexer::{self, Syntax};
use super::table::{HeaderId, Headers, MacroTable};
use super::target;
use super::view::{MacroChange, Variant, View};
use crate::extract::facts::Activity;

const MAX_INCLUDE_DEPTH: usize = 64;
/// How often a file may be open at once, when it includes itself.
const MAX_RECURSION: usize = 4;
/// A file is parsed under at most this many sets of macros.
const MAX_VARIANTS: usize = 32;
/// A guarded header is read for at most this many settings of the macros that it tests.
const MAX_SETTINGS: usize = 8;
/// A file without a guard is read for each `#include` until it has cost this many directives and
/// words, and has been read [`MAX_VARIANTS`] times. After that it counts as guarded.
const MAX_REREAD_STEPS: usize = 100_000;
/// How many macros are followed from one word of the code.
const MAX_CHAIN: usize = 64;

/// A file of the project, as the preprocessor sees it.
pub struct File<'a> {
    pub outline: &'a Outline,
    pub syntax: Syntax,
    /// For each directive, the file that it includes.
    pub includes: &'a [Option<usize>],
}

/// A file that is compiled, or a header that nothing includes.
pub struct Unit<'a> {
    pub file: usize,
    /// What the compiler and its arguments define.
    pub macros: Vec<Macro>,
    /// The files that `-include` puts before it.
    pub forced_includes: Vec<usize>,
    /// If a part of its build is not known, whether that may define a name.
    pub may_define: Option<&'a dyn Fn(&str) -> bool>,
    /// It is passed over if an earlier unit has included it.
    pub is_spare: bool,
    pub activity: Activity,
}

pub struct Views {
    /// By file.
    pub views: Vec<View>,
    /// The macros whose use in some code can change its view, sorted.
    pub macros: Vec<WordKey>,
}

/// `units` are read in order.
pub fn walk<'a>(files: &'a [File<'a>], units: &'a [Unit<'a>]) -> Views {
    let mut walk = Walk::new(files, units);
    for unit in units {
        if !unit.is_spare || walk.states[unit.file].view.variants.is_empty() {
            walk.read_unit(unit);
        }
    }
    walk.finish()
}

/// A variant of a file.
#[derive(Clone, Copy)]
struct VariantRef {
    file: usize,
    variant: usize,
}

#[derive(Default)]
struct FileState {
    view: View,
    shared: Vec<HeaderId>,
    readings: usize,
    /// How many of its readings have not ended.
    open: usize,
    /// By variant, what it includes and how likely that is.
    included: Vec<Vec<(VariantRef, Activity)>>,
}

/// What a reading of a header leaves for later units.
#[derive(Default)]
struct SharedHeader<'a> {
    file: usize,
    /// Itself and all that it includes.
    headers: Headers,
    /// The macros of the unit that their conditions test.
    tested: FxHashMap<WordKey, Option<&'a Macro>>,
}

/// A branch that has begun.
struct OpenBranch {
    activity: Activity,
    /// Whether none of its group up to it is on.
    remainder: Activity,
    /// The least activity of it and those around it.
    whole: Activity,
    /// Its first event in the walk's list.
    first_event: usize,
    /// If it is not taken and includes a file, the headers of the unit and of the header around it.
    earlier: Option<[Headers; 2]>,
}

/// One pass over a file.
#[derive(Default)]
struct Reading<'a> {
    variant: Variant,
    branches: Vec<OpenBranch>,
    in_force: FxHashMap<WordKey, Option<&'a Macro>>,
    included: Vec<(VariantRef, Activity)>,
    /// How many directives have been read.
    position: u32,
}

impl Reading<'_> {
    fn activity(&self) -> Activity {
        self.branches.last().map_or(Activity::On, |branch| branch.whole)
    }
}

struct Walk<'a> {
    files: &'a [File<'a>],
    states: Vec<FileState>,
    table: MacroTable<'a>,
    shared: Vec<SharedHeader<'a>>,
    /// The shared headers that are being read, the innermost last.
    open_headers: Vec<HeaderId>,
    /// The events of the present header or unit.
    events: Vec<usize>,
    /// The names that one unit may define otherwise than another.
    unit_names: FxHashSet<WordKey>,
    expandable: FxHashSet<WordKey>,
    unit: Option<&'a Unit<'a>>,
    /// The files that are being read, the innermost last.
    stack: Vec<usize>,
    roots: Vec<(VariantRef, Activity)>,
}

impl<'a> Walk<'a> {
    fn new(files: &'a [File<'a>], units: &'a [Unit<'a>]) -> Self {
        let unguarded = files.iter().filter(|file| !file.outline.is_guarded());
        let own = unguarded.flat_map(|file| &file.outline.directives).filter_map(|it| match it {
            Directive::Define(defined) => Some(defined),
            _ => None,
        });
        let defined = own.chain(units.iter().flat_map(|unit| &unit.macros));
        Self {
            files,
            states: files.iter().map(|_| FileState::default()).collect(),
            table: MacroTable::default(),
            shared: Vec::new(),
            open_headers: Vec::new(),
            events: Vec::new(),
            unit_names: defined.map(|defined| WordKey::of(&defined.name)).collect(),
            expandable: FxHashSet::default(),
            unit: None,
            stack: Vec::new(),
            roots: Vec::new(),
        }
    }

    fn read_unit(&mut self, unit: &'a Unit<'a>) {
        self.unit = Some(unit);
        self.table.start_unit();
        self.events.clear();
        for defined in &unit.macros {
            self.define(&defined.name, Some(defined));
        }
        let mut preamble = Reading::default();
        for &file in &unit.forced_includes {
            self.include(file, &mut preamble);
        }
        self.roots.extend(preamble.included.iter().map(|&(place, _)| (place, unit.activity)));
        let place = self.read(unit.file, false);
        self.roots.push((place, unit.activity));
    }

    fn is_fortran(&self) -> bool {
        self.unit.is_some_and(|unit| self.files[unit.file].syntax.is_fortran())
    }

    /// That of the file which is being read.
    fn outline(&self) -> &'a Outline {
        self.files[self.stack[self.stack.len() - 1]].outline
    }

    fn read(&mut self, file: usize, is_pasted: bool) -> VariantRef {
        let File { outline, includes, syntax } = self.files[file];
        let state = &mut self.states[file];
        state.readings += 1;
        state.open += 1;
        // The outermost reading of a file that includes itself keeps the first place.
        let is_first = state.view.variants.is_empty();
        if is_first {
            state.view.variants.push(Variant::default());
            state.included.push(Vec::new());
        }
        self.stack.push(file);
        let mut reading = Reading::default();
        reading.variant.is_pasted = is_pasted;
        // Any other reading only tells which branches are sure.
        let is_shown = is_first || is_pasted;
        for (position, words) in outline.words.iter().enumerate() {
            reading.position = position as u32;
            for &word in words.iter().filter(|_| is_shown) {
                self.note_word(word, syntax, &mut reading);
            }
            if let Some(directive) = outline.directives.get(position) {
                self.obey(directive, includes[position], &mut reading);
            }
        }
        while self.end_branch(&mut reading).is_some() {}
        self.stack.pop();
        self.states[file].open -= 1;
        VariantRef { file, variant: self.keep(file, reading, is_first) }
    }

    fn obey(
        &mut self,
        directive: &'a Directive,
        included: Option<usize>,
        reading: &mut Reading<'a>,
    ) {
        match directive {
            Directive::Define(defined) => self.define(&defined.name, Some(defined)),
            Directive::Undefine(name) => self.define(name, None),
            Directive::If(condition) => self.start_branch(condition, Activity::On, reading),
            Directive::ElseIf(condition) => {
                let remainder = self.end_branch(reading).unwrap_or(Activity::On);
                self.start_branch(condition, remainder, reading);
            }
            Directive::EndIf => _ = self.end_branch(reading),
            Directive::Include { .. } if let Some(file) = included => self.include(file, reading),
            _ => {}
        }
    }

    fn define(&mut self, name: &str, definition: Option<&'a Macro>) {
        let key = WordKey::of(name);
        if self.is_fortran() || definition.is_some_and(|it| it.declarative_calls().is_some()) {
            self.expandable.insert(key);
        }
        self.events.push(self.table.set(key, definition, self.open_headers.last().copied()));
    }

    fn start_branch(&mut self, condition: &'a str, remainder: Activity, reading: &mut Reading) {
        let outline = self.outline();
        let is_guard = outline.has_guard && reading.position == 0;
        let own = if is_guard { Activity::On } else { condition::evaluate(condition, self) };
        let activity = own.min(remainder);
        self.keep_default(outline, reading.position as usize, activity);
        reading.variant.branches.push(activity);
        reading.branches.push(OpenBranch {
            activity,
            remainder: remainder.min(!own),
            whole: activity.min(reading.activity()),
            first_event: self.events.len(),
            earlier: None,
        });
    }

    /// After `#ifndef X`, `#define X` a header has `X`, also for a unit that lacks the other header
    /// from which it has it now.
    fn keep_default(&mut self, outline: &Outline, position: usize, activity: Activity) {
        if let [Directive::If(condition), Directive::Define(default), ..] =
            &outline.directives[position..]
            && activity == Activity::Off
            && condition.strip_prefix("!defined ") == Some(&default.name)
            && !self.open_headers.is_empty()
            && let Some(binding) = self.table.lookup(WordKey::of(&default.name)).binding
        {
            self.define(&default.name, binding.definition);
        }
    }

    /// Gives what remains for the later branches of its group.
    fn end_branch(&mut self, reading: &mut Reading) -> Option<Activity> {
        let branch = reading.branches.pop()?;
        if branch.activity != Activity::On {
            for &event in &self.events[branch.first_event..] {
                self.table.limit(event, branch.activity);
            }
        }
        if branch.activity == Activity::Off {
            self.events.truncate(branch.first_event);
        }
        if let Some([of_unit, of_header]) = branch.earlier {
            self.table.headers.restore(of_unit, branch.activity);
            if let Some(&header) = self.open_headers.last() {
                self.shared[header].headers.restore(of_header, branch.activity);
            }
        }
        Some(branch.remainder)
    }

    fn include(&mut self, file: usize, reading: &mut Reading) {
        let outline = self.files[file].outline;
        let state = &self.states[file];
        let may_recur = !outline.is_guarded() && reading.activity().is_taken();
        let limit = if may_recur { MAX_RECURSION } else { 1 };
        if state.open >= limit || self.stack.len() == MAX_INCLUDE_DEPTH {
            return self.include_open(file);
        }
        let is_reread = !outline.is_guarded()
            && (state.readings < MAX_VARIANTS || state.readings * outline.size < MAX_REREAD_STEPS);
        if let Some(branch) = reading.branches.iter_mut().rfind(|it| !it.activity.is_taken()) {
            let of_header = self.open_headers.last().map(|&header| &self.shared[header].headers);
            branch.earlier.get_or_insert_with(|| {
                [self.table.headers.clone(), of_header.cloned().unwrap_or_default()]
            });
        }
        // Fortran has no other way than an `#include` to see what a guarded file declares.
        let is_pasted = outline.has_code
            && self.files[file].syntax.is_fortran() == self.is_fortran()
            && (!outline.is_guarded() || self.is_fortran());
        let place = match is_reread {
            true => self.read(file, is_pasted),
            false => self.share(file, is_pasted),
        };
        if is_pasted {
            reading.variant.pastes.push((reading.position, place.variant as u32));
        }
        reading.included.push((place, reading.activity()));
    }

    /// A header that includes one which is being read has it in later units too.
    fn include_open(&mut self, file: usize) {
        let open = self.open_headers.iter().find(|&&header| self.shared[header].file == file);
        if let Some((&outer, &inner)) = open.zip(self.open_headers.last()) {
            let headers = self.shared[outer].headers.clone();
            self.shared[inner].headers.add_all(&headers);
        }
    }

    /// Includes a header, and reads it unless it has been read under the same macros of a unit.
    fn share(&mut self, file: usize, is_pasted: bool) -> VariantRef {
        let known = &self.states[file].shared;
        let fits = |&header: &HeaderId| {
            let mut tested = self.shared[header].tested.iter();
            tested.all(|(&name, &definition)| self.table.local_definition(name) == definition)
        };
        let included = known.iter().copied().find(|&header| self.table.headers.has(header));
        let last_resort = known.first().copied().filter(|_| known.len() == MAX_SETTINGS);
        let header = included.or_else(|| known.iter().copied().find(fits)).or(last_resort);
        let header = header.unwrap_or_else(|| self.read_shared(file, is_pasted));

        let included = std::mem::take(&mut self.shared[header]);
        self.table.headers.add_all(&included.headers);
        if let Some(&outer) = self.open_headers.last() {
            self.shared[outer].headers.add_all(&included.headers);
            self.shared[outer].tested.extend(&included.tested);
        }
        self.shared[header] = included;
        VariantRef { file, variant: 0 }
    }

    fn read_shared(&mut self, file: usize, is_pasted: bool) -> HeaderId {
        let header = self.shared.len();
        self.shared.push(SharedHeader { file, ..SharedHeader::default() });
        self.shared[header].headers.add(header);
        self.table.headers.add(header);
        self.open_headers.push(header);
        let outer_events = std::mem::take(&mut self.events);
        self.read(file, is_pasted && self.states[file].readings == 0);
        self.events = outer_events;
        self.open_headers.pop();
        self.states[file].shared.push(header);
        header
    }

    /// Notes what a word of the code stands for, if that is to be expanded.
    fn note_word(&mut self, word: WordKey, syntax: Syntax, reading: &mut Reading<'a>) {
        if !self.expandable.contains(&word) {
            return;
        }
        let is_taken = reading.activity().is_taken();
        let mut pending = vec![word];
        let mut seen = FxHashSet::default();
        while let Some(word) = pending.pop().filter(|_| seen.len() < MAX_CHAIN) {
            if !seen.insert(word) {
                continue;
            }
            let definition = self.definition(word, is_taken).filter(|defined| {
                let mut steps = MAX_CHAIN;
                syntax.is_fortran() || self.is_declarative(defined, is_taken, &mut steps)
            });
            let words = definition.into_iter().flat_map(|defined| lexer::tokens(&defined.body));
            pending.extend(words.filter(|it| it.is_word()).map(|it| WordKey::of(it.text)));
            let former = reading.in_force.insert(word, definition).flatten();
            if let Some(named) = definition.or(former).filter(|_| former != definition) {
                reading.variant.macros.push(MacroChange {
                    position: reading.position,
                    name: named.name.clone(),
                    definition: definition.cloned(),
                });
            }
        }
    }

    /// Code that is not taken may use what only another such branch defines.
    fn definition(&self, word: WordKey, is_taken: bool) -> Option<&'a Macro> {
        let found = self.table.lookup(word);
        let dormant = found.dormant.filter(|_| !is_taken);
        found.binding.and_then(|binding| binding.definition).or(dormant)
    }

    fn is_declarative(&self, defined: &Macro, is_taken: bool, steps: &mut usize) -> bool {
        let Some(calls) = defined.declarative_calls().filter(|_| *steps > 0) else { return false };
        *steps -= 1;
        calls.into_iter().all(|called| {
            let called = self.definition(called, is_taken);
            called.is_some_and(|called| self.is_declarative(called, is_taken, steps))
        })
    }

    /// Adds a reading to the variants of its file, and gives its place among them.
    fn keep(&mut self, file: usize, reading: Reading, is_first: bool) -> usize {
        let outline = self.files[file].outline;
        let FileState { view: View { variants, .. }, included, .. } = &mut self.states[file];
        let Reading { variant, included: own, .. } = reading;
        if is_first {
            variants[0] = variant;
            included[0] = own;
            return 0;
        }
        let alike = variants.iter().position(|known| known.shows_same_code(&variant, outline));
        if alike.is_none() && variant.is_pasted && variants.len() < MAX_VARIANTS {
            variants.push(variant);
            included.push(own);
            return variants.len() - 1;
        }
        let position = alike.unwrap_or(0);
        variants[position].is_pasted |= variant.is_pasted;
        for (known, other) in variants[position].branches.iter_mut().zip(variant.branches) {
            *known = Activity::of(known.is_taken(), *known == other && other.is_sure());
        }
        included[position].extend(own);
        position
    }

    /// A variant is as active as the likeliest way to it from a unit.
    fn finish(mut self) -> Views {
        for variant in self.states.iter_mut().flat_map(|state| &mut state.view.variants) {
            variant.activity = Activity::Off;
        }
        let mut pending = self.roots;
        while let Some((VariantRef { file, variant }, activity)) = pending.pop() {
            let state = &mut self.states[file];
            if activity > state.view.variants[variant].activity {
                state.view.variants[variant].activity = activity;
                let included = state.included[variant].iter();
                pending.extend(included.map(|&(place, own)| (place, own.min(activity))));
            }
        }
        let mut macros = Vec::from_iter(self.expandable);
        macros.sort_unstable();
        Views { views: self.states.into_iter().map(|state| state.view).collect(), macros }
    }
}

impl<'a> Macros<'a> for Walk<'a> {
    fn binding(&mut self, name: &str) -> Binding<'a> {
        let key = WordKey::of(name);
        if let Some(&header) = self.open_headers.last().filter(|_| self.unit_names.contains(&key)) {
            self.shared[header].tested.insert(key, self.table.local_definition(key));
        }
        let found = self.table.lookup(key);
        let mut binding = found.binding.or_else(|| target::binding(name)).unwrap_or_else(|| {
            // What the code uses and the project does not define is a library's, as `O_CLOEXEC` is.
            let is_used =
                found.dormant.is_none() && self.outline().tested_words.binary_search(&key).is_ok();
            let is_open =
                is_used || self.unit.and_then(|unit| unit.may_define).is_some_and(|may| may(name));
            Binding { definition: None, is_sure: !is_open }
        });
        binding.is_sure &= !found.is_in_doubt;
        binding
    }
}

impl Variant {
    /// Whether the two have the same macros, and take the same of the branches.
    fn shows_same_code(&self, other: &Self, outline: &Outline) -> bool {
        let is_taken_alike = |(a, b): (&Activity, &Activity)| a.is_taken() == b.is_taken();
        self.macros == other.macros
            && self.branches.len() == other.branches.len()
            && self.pastes == other.pastes
            && (!outline.has_code || self.branches.iter().zip(&other.branches).all(is_taken_alike))
    }
}
