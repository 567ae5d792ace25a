//! Accounts for each call that has the name of a changed symbol and is not known to lead to it.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Changed, Impact, Site};
use crate::analysis::Analysis;
use crate::error::Result;
use crate::query::naming;
use crate::source::path;

/// The calls of one name that do not lead to the changed symbols.
#[derive(Debug, Default)]
pub struct Namesakes {
    /// By the definition that they do lead to.
    pub elsewhere: BTreeMap<String, usize>,
    pub in_libraries: usize,
    pub advice: Option<TypeAdvice>,
}

/// An entry for `[types]` in the config that would resolve doubtful calls, if it is true.
#[derive(Debug)]
pub struct TypeAdvice {
    pub variable: String,
    pub class: String,
}

/// A call that has the name, and whose target is not known.
#[derive(Debug)]
pub struct DoubtfulCall {
    pub site: Site,
    pub name: String,
    /// Empty if it has none.
    pub receiver: String,
}

struct NamedCall {
    /// A call with several targets has a row for each, with one id.
    id: i64,
    caller: i64,
    target: Target,
    file: String,
    line: u32,
    receiver: String,
    text: String,
}

enum Target {
    Symbol(i64),
    Library,
    Unknown,
}

impl Analysis {
    pub(super) fn add_namesakes(
        &self,
        impact: &mut Impact,
        names: &BTreeSet<String>,
    ) -> Result<()> {
        let subjects = FxHashSet::from_iter(&impact.subjects);
        let direct = impact.affected.iter().filter(|affected| affected.is_direct());
        let direct = FxHashSet::from_iter(direct.map(|it| (it.site.file.as_str(), it.site.line)));
        let flowing = self.guesses_leading_to(&impact.subjects)?;
        let is_affected = |call: &NamedCall| match call.target {
            Target::Symbol(callee) => {
                subjects.contains(&callee) || direct.contains(&(&*call.file, Some(call.line)))
            }
            _ => flowing.contains_key(&call.id),
        };
        let home = impact.changed.first().map_or("", |changed| &changed.site.file);
        for name in names {
            let mut calls = self.calls_named(name)?;
            let mut seen = FxHashSet::default();
            calls.retain(|call| !is_affected(call) && seen.insert(call.id));

            let mut namesakes = Namesakes::default();
            let mut doubtful = Vec::new();
            for call in calls {
                match call.target {
                    Target::Symbol(callee) => {
                        let label = naming::by_id(self.snapshot(), callee)?.map(|it| it.label());
                        *namesakes.elsewhere.entry(label.unwrap_or_default()).or_default() += 1;
                    }
                    Target::Library => namesakes.in_libraries += 1,
                    Target::Unknown => doubtful.push(self.doubtful(name, call)?),
                }
            }
            let groups = by_receiver(doubtful);
            if let Some(commonest) = groups.first() {
                namesakes.advice = self.advice(&impact.changed, name, commonest)?;
            }
            impact.doubtful.extend(likeliest_first(groups, home));
            impact.namesakes.insert(name.clone(), namesakes);
        }
        Ok(())
    }

    fn calls_named(&self, name: &str) -> Result<Vec<NamedCall>> {
        let mut calls = Vec::new();
        let columns = ["site", "caller", "certainty", "callee", "file", "line", "receiver", "text"];
        self.snapshot().scan("call_site", &[("name", name.into())], columns, |row| {
            let [id, caller, certainty, callee, file, line, receiver, text] = row;
            calls.push(NamedCall {
                id: id.number(),
                caller: caller.number(),
                target: match certainty.text() {
                    "exact" | "inferred" => Target::Symbol(callee.number()),
                    "external" => Target::Library,
                    _ => Target::Unknown,
                },
                file: file.text().to_owned(),
                line: line.number() as u32,
                receiver: receiver.text().to_owned(),
                text: text.text().to_owned(),
            });
        })?;
        Ok(calls)
    }

    fn doubtful(&self, name: &str, call: NamedCall) -> Result<DoubtfulCall> {
        let caller = naming::by_id(self.snapshot(), call.caller)?;
        let qualified = caller.map(|caller| caller.qualified).unwrap_or_default();
        let site = Site { file: call.file, line: Some(call.line), qualified, text: call.text };
        Ok(DoubtfulCall { site, name: name.to_owned(), receiver: call.receiver })
    }

    /// If the receiver of `calls` is a variable of the project's, its class may be the changed method's.
    fn advice(
        &self,
        changed: &[Changed],
        name: &str,
        calls: &[DoubtfulCall],
    ) -> Result<Option<TypeAdvice>> {
        let Some(class) = changed.iter().find_map(|it| class_of(&it.site, name)) else {
            return Ok(None);
        };
        for DoubtfulCall { site, receiver, .. } in calls {
            let known = [
                ("file", site.file.as_str().into()),
                ("line", site.line.into()),
                ("name", naming::last_part(receiver).into()),
            ];
            if let Some([target]) = self.snapshot().select("reference", &known, ["target"])?.pop()
                && let Some(target) = target.as_i64()
                && let Some(variable) = naming::by_id(self.snapshot(), target)?
            {
                return Ok(Some(TypeAdvice { variable: variable.label(), class }));
            }
        }
        Ok(None)
    }
}

/// The label of the class around a symbol, if that is a member called `name`.
fn class_of(member: &Site, name: &str) -> Option<String> {
    let class = member.qualified.strip_suffix(name)?.strip_suffix('.')?;
    Some(format!("{}:{class}", member.file))
}

/// The commonest receiver first, and the calls on each in the order of files and lines.
fn by_receiver(mut calls: Vec<DoubtfulCall>) -> Vec<Vec<DoubtfulCall>> {
    calls.sort_by(|a, b| (&a.site.file, a.site.line).cmp(&(&b.site.file, b.site.line)));
    let mut groups: FxHashMap<String, Vec<DoubtfulCall>> = FxHashMap::default();
    for call in calls {
        groups.entry(call.receiver.clone()).or_default().push(call);
    }
    let mut groups = Vec::from_iter(groups.into_values());
    groups.sort_by_cached_key(|group| (Reverse(group.len()), group[0].receiver.clone()));
    groups
}

/// The receivers that are used outside tests and near the changed file `home` are the likeliest.
fn likeliest_first(mut groups: Vec<Vec<DoubtfulCall>>, home: &str) -> Vec<DoubtfulCall> {
    let distance = |call: &DoubtfulCall| {
        (path::is_test(&call.site.file), Reverse(path::closeness(home, &call.site.file)))
    };
    for group in &mut groups {
        group.sort_by_cached_key(distance);
    }
    groups.sort_by_cached_key(|group| distance(&group[0]));
    groups.into_iter().flatten().collect()
}
