//! The definitions that some names or a question are about, with what surrounds them.

use serde::Deserialize;

use super::excerpts::Excerpts;
use super::{Analysis, Scope};
use crate::error::Result;
use crate::query::naming::{self, Named};
use crate::search::Need;
use crate::source::path;

/// This many definitions are shown in full, and as many more as the second number by name.
const SUBJECTS: (usize, usize) = (5, 10);
/// For a question, fewer are.
const ANSWERS: usize = 3;
/// Tests that are more calls away say little of a symbol.
const TEST_DEPTH: u32 = 4;

#[derive(Debug, Default)]
pub struct Exploration {
    pub subjects: Vec<Subject>,
    pub others: Vec<Named>,
    /// Shortest chains of calls between the named symbols.
    pub paths: Vec<Vec<Step>>,
    pub notes: Vec<String>,
}

#[derive(Debug)]
pub struct Subject {
    pub named: Named,
    /// From its `start_line`.
    pub source: Vec<String>,
    pub callers: Vec<Step>,
    pub callees: Vec<Step>,
    pub tests: Vec<Step>,
    pub possible_callers: usize,
}

#[derive(Debug, Clone, Deserialize)]
pub struct Step {
    pub file: String,
    pub line: u32,
    pub qualified: String,
    #[serde(default)]
    pub text: String,
    #[serde(default)]
    definition: String,
}

const CALLERS: &str = "param symbol: Symbol
    ?[is_test, file, line, qualified, text] :=
        calls_at[id, $symbol, file, line, _, text], *symbol{id, qualified, is_test}
    ?[is_test, file, line, qualified, text] := *reference{source: id, target: $symbol, file, line},
        *symbol{id, qualified, is_test}, text = ''";
const CALLEES: &str = "param symbol: Symbol
    ?[file, line, qualified, min(at)] :=
        calls_at[$symbol, id, _, at, _, _], *symbol{id, file, line, qualified}
    :order min(at)";

impl Analysis {
    /// The definitions that `query` names, and whether the rest of it is a question.
    pub(crate) fn named_in(&self, query: &str) -> Result<(Vec<Vec<Named>>, bool)> {
        let words: Vec<&str> = query
            .split(|c: char| c.is_whitespace() || ",、。？「」".contains(c))
            .filter(|word| !word.is_empty())
            .collect();
        let (mut marked, mut plain) = (Vec::new(), Vec::new());
        for word in &words {
            let name =
                word.trim_matches(|c: char| !c.is_ascii_alphanumeric() && !matches!(c, '_' | '$'));
            let name = if naming::find(self.snapshot(), word)?.is_empty() { name } else { word };
            let is_code = word.contains(['`', '('])
                || name.contains(['_', '.', ':', '/'])
                || name.chars().skip(1).any(char::is_uppercase);
            let found =
                if name.is_empty() { Vec::new() } else { naming::find(self.snapshot(), name)? };
            if is_code { &mut marked } else { &mut plain }.push(found);
        }
        // An everyday word is a name only among other names.
        if plain.iter().all(|found| !found.is_empty()) {
            marked.append(&mut plain);
        }
        let is_question = marked.is_empty() || marked.iter().any(Vec::is_empty);
        marked.retain(|found| !found.is_empty());
        Ok((marked, is_question))
    }

    pub(crate) fn explore(&self, query: &str) -> Result<Exploration> {
        let ((mut groups, is_question), mut exploration) =
            (self.named_in(query)?, Exploration::default());
        let ids: Vec<i64> = groups.iter().flatten().map(|named| named.id).collect();
        if groups.len() > 1 {
            let steps: Vec<Step> =
                self.rows("call-path", &[("from", ids.clone().into()), ("to", ids.into())])?;
            exploration.paths =
                steps.chunk_by(|a, b| a.definition == b.definition).map(<[Step]>::to_vec).collect();
            exploration.paths.retain(|path| {
                path.first().map(|step| &step.qualified) != path.last().map(|step| &step.qualified)
            });
            exploration.paths.sort_by_key(Vec::len);
        }
        // Each name gets its likeliest definition in before any gets a second.
        let mut ranked = Vec::new();
        for group in &mut groups {
            let callers = |named: &Named| {
                self.snapshot()
                    .select("call", &[("callee", named.id.into())], [])
                    .map_or(0, |calls| calls.len())
            };
            group.sort_by_cached_key(|named| {
                (path::is_test(&named.file), std::cmp::Reverse(callers(named)))
            });
            ranked.extend(group.drain(..).enumerate());
        }
        ranked.sort_by_key(|(rank, _)| *rank);
        let mut all: Vec<Named> = ranked.into_iter().map(|(_, named)| named).collect();
        let mut in_full = all.len();
        if is_question {
            let found =
                self.search(query, SUBJECTS.0 + SUBJECTS.1, &Scope::default(), Need::IfPresent)?;
            if !query.trim().contains(char::is_whitespace) && query.is_ascii() {
                let unknown = naming::require(self.snapshot(), query).err();
                exploration
                    .notes
                    .extend(unknown.map(|why| why.to_string().replace("\nhelp:", ";")));
            }
            exploration.notes.extend(found.note);
            for hit in found.hits {
                all.extend(naming::by_id(self.snapshot(), hit.id.unwrap_or(-1))?);
            }
            in_full += ANSWERS;
        }
        let mut seen = rustc_hash::FxHashSet::default();
        all.retain(|named| seen.insert(named.id));
        exploration.others = all.split_off(in_full.min(SUBJECTS.0).min(all.len()));
        // A class would show the source of its method a second time.
        let found = all.clone();
        let holds_another = |outer: &Named| {
            found.iter().any(|inner| {
                inner.id != outer.id
                    && inner.file == outer.file
                    && outer.start_line < inner.start_line
                    && inner.end_line <= outer.end_line
            })
        };
        exploration
            .others
            .splice(0..0, all.extract_if(.., |named| is_question && holds_another(named)));
        let mut excerpts = Excerpts::new(self.root());
        exploration.subjects = all
            .into_iter()
            .map(|named| self.subject(named, &mut excerpts))
            .collect::<Result<_>>()?;
        Ok(exploration)
    }

    fn subject(&self, named: Named, excerpts: &mut Excerpts) -> Result<Subject> {
        let symbol = [("symbol", vec![named.id].into())];
        let step = |file, line, qualified, text| Step {
            file,
            line,
            qualified,
            text,
            definition: String::new(),
        };
        let (mut callers, mut tests) = (Vec::new(), Vec::new());
        for (is_test, file, line, qualified, text) in
            self.select::<(bool, String, u32, String, String)>(CALLERS, &symbol)?
        {
            let text =
                if text.is_empty() && !is_test { excerpts.joined(&file, line, line) } else { text };
            if is_test { &mut tests } else { &mut callers }.push(step(file, line, qualified, text));
        }
        callers.dedup_by(|a, b| (&a.file, a.line) == (&b.file, b.line));
        tests.dedup_by(|a, b| (&a.file, &a.qualified) == (&b.file, &b.qualified));
        if tests.is_empty() && !callers.is_empty() {
            tests =
                self.rows("tests-calling", &[symbol[0].clone(), ("depth", TEST_DEPTH.into())])?;
        }
        let callees = self.select::<(String, u32, String, u32)>(CALLEES, &symbol)?.into_iter();
        Ok(Subject {
            source: excerpts
                .lines(&named.file, named.start_line as u32, named.end_line as u32)
                .to_vec(),
            callees: callees
                .map(|(file, line, qualified, _)| step(file, line, qualified, String::new()))
                .collect(),
            possible_callers: {
                let names = self.names_of([named.id])?;
                self.count_possible_callers(&names, &self.mentions_of(&names)?)?
            },
            named,
            callers,
            tests,
        })
    }
}
