//! Divides a planned program into stages, each of which is complete before its users start.

use rustc_hash::{FxHashMap, FxHashSet};

use super::program::{Meaning, Program, RuleId};

pub struct Plan {
    pub program: Program,
    /// Each comes after those that it needs, and the last gives the answer.
    pub stages: Vec<Stage>,
    pub has_keyed_join: bool,
}

/// One rule, or several that apply each other.
pub struct Stage {
    pub rules: Vec<RuleId>,
    pub is_recursive: bool,
    /// The positions of the stages whose rules it reads.
    pub needs: Vec<usize>,
}

impl Plan {
    pub(super) fn new(program: Program, answer: RuleId, has_keyed_join: bool) -> Self {
        let mut rules = program.reachable([answer]);
        rules.retain(|&rule| !is_view(&program, rule));
        let used =
            FxHashMap::from_iter(rules.iter().map(|&rule| {
                (rule, FxHashSet::from_iter(program.reachable(program[rule].uses())))
            }));
        // A rule has more below it than any that it uses, unless that leads back to it.
        rules.sort_by_key(|rule| {
            (used[rule].len() + usize::from(!used[rule].contains(rule)), rule.0)
        });

        let mut stages = Vec::new();
        let mut stage_of = FxHashMap::default();
        for rule in &rules {
            if stage_of.contains_key(rule) {
                continue;
            }
            let is_peer = |other: &RuleId| used[rule].contains(other) && used[other].contains(rule);
            let members =
                Vec::from_iter(rules.iter().copied().filter(|it| it == rule || is_peer(it)));
            let read = members.iter().flat_map(|&member| tables_read(&program, member));
            let mut needs = Vec::from_iter(read.filter_map(|it| stage_of.get(&it).copied()));
            needs.sort_unstable();
            needs.dedup();
            stage_of.extend(members.iter().map(|&member| (member, stages.len())));
            stages.push(Stage { rules: members, is_recursive: is_peer(rule), needs });
        }
        Self { program, stages, has_keyed_join }
    }
}

/// Its rows are found by whichever stage reads them.
fn is_view(program: &Program, rule: RuleId) -> bool {
    matches!(program[rule].meaning, Meaning::Pairs { .. })
}

fn tables_read(program: &Program, rule: RuleId) -> Vec<RuleId> {
    let through_view =
        |used| if is_view(program, used) { program[used].uses() } else { vec![used] };
    program[rule].uses().into_iter().flat_map(through_view).collect()
}
