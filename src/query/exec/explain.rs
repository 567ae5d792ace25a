//! Shows a plan: each stage, with its script and what each view in that reads.

use super::emit::{AS_PLANNED, Finish, emit, label};
use crate::engine::{
    Counts, Graph, Hop, Input, Pairs, Projected, Projection, Question, Reading, Selection, Test,
    Walk,
};
use crate::query::plan::Plan;
use crate::query::plan::program::{Meaning, Program, RuleId};

pub fn explain(Plan { program, stages, .. }: &Plan, finish: &Finish) -> String {
    let names = Names(program);
    let mut parts = Vec::new();
    for (position, stage) in stages.iter().enumerate() {
        let is_last = position + 1 == stages.len();
        let rules = Vec::from_iter(stage.rules.iter().map(|rule| names.rule(rule.0)));
        let title = if is_last { "The answer".to_owned() } else { rules.join(", ") };
        let mut lines = vec![format!("## {title}")];
        match &program[stage.rules[0]].meaning {
            Meaning::Walk { walk, .. } => lines.push(names.walk(walk)),
            Meaning::Counts { counts, .. } => lines.push(names.counts(counts)),
            Meaning::Computed(relation) => lines.push(format!("# is *{}", relation.name())),
            Meaning::Operator { name, inputs, .. } => {
                let inputs = Vec::from_iter(inputs.iter().map(|rule| names.rule(rule.0)));
                lines.push(format!("# is {}({})", name.text(), inputs.join(", ")));
            }
            _ => {
                let finish = is_last.then_some(finish);
                let script =
                    emit(program, stage, finish, &|rule| program[rule].head().len()).script;
                for (position, view) in script.views.iter().enumerate() {
                    let reading = names.reading(&view.reading);
                    lines.push(format!("# {} is {reading}", view.name(position)));
                }
                lines.extend(script.text.trim_end_matches(AS_PLANNED).lines().map(str::to_owned));
                lines.extend(script.projections.iter().map(|it| names.projection(it)));
            }
        }
        parts.push(lines.join("\n") + "\n");
    }
    parts.join("\n")
}

struct Names<'a>(&'a Program);

impl Names<'_> {
    fn rule(&self, number: usize) -> String {
        label(&self.0[RuleId(number)].name, number)
    }

    fn column(input: Input, column: usize) -> String {
        match input {
            Input::Stored(relation) => relation.columns[column].name.to_owned(),
            Input::Derived(_) => format!("c{column}"),
        }
    }

    fn table(&self, input: Input, mut columns: Vec<String>, tests: &[(usize, Test)]) -> String {
        for (column, test) in tests {
            columns.push(format!("{}: {test}", Self::column(input, *column)));
        }
        let name = match input {
            Input::Stored(relation) => relation.name.to_owned(),
            Input::Derived(rule) => self.rule(rule),
        };
        format!("{name}{{{}}}", columns.join(", "))
    }

    /// A column whose value is known has a `=` after it.
    fn selection(&self, selection: &Selection, outputs: &[usize]) -> String {
        let Selection { input, key, tests, probes } = selection;
        let name = |&column: &usize| Self::column(*input, column);
        let columns = key.iter().map(|column| name(column) + "=").chain(outputs.iter().map(name));
        let mut text = self.table(*input, columns.collect(), tests);
        for probe in probes {
            let columns = Vec::from_iter(probe.columns.iter().map(name)).join(", ");
            let not = if probe.holds { "" } else { "not " };
            text += format!(", with {columns} {not}in ({})", self.selection(&probe.selection, &[]))
                .as_str();
        }
        text
    }

    fn reading(&self, reading: &Reading) -> String {
        match reading {
            Reading::Rows { selection, columns } => self.selection(selection, columns),
            Reading::Existence(selection) => format!("any {}", self.selection(selection, &[])),
            Reading::Check(test) => format!("a value that is {test}"),
            Reading::Pairs(Pairs { graph, is_closure, question, .. }) => {
                let what = match question {
                    Question::All => "each pair",
                    Question::Starts => "each start",
                    Question::Cycles => "each start that is its own end",
                    Question::Ends => "each end for a known start",
                    Question::HasEnd => "any end for a known start",
                    Question::IsPair => "a known pair",
                };
                let steps = if *is_closure { "one or more steps" } else { "one step" };
                format!("{what}, by {steps} along{}", self.graph(graph))
            }
        }
    }

    fn projection(&self, Projection { selection, columns, .. }: &Projection) -> String {
        let taken = Vec::from_iter(columns.iter().filter_map(|column| match column {
            Projected::Column(position) => Some(*position),
            Projected::Constant(_) => None,
        }));
        format!("# has the rows of {}", self.selection(selection, &taken))
    }

    fn counts(&self, Counts { graph, starts, weights }: &Counts) -> String {
        let among = |rule: &Option<usize>| rule.map(|it| format!(" in {}", self.rule(it)));
        let [starts, ends] = [starts, weights].map(|rule| among(rule).unwrap_or_default());
        format!("# counts the ends{ends} for each start{starts}, along{}", self.graph(graph))
    }

    fn walk(&self, walk: &Walk) -> String {
        let limit = walk.hops.map(|hops| hops.limit).filter(|&limit| limit < i64::MAX);
        let limit = limit.map(|limit| format!(", as far as {limit}")).unwrap_or_default();
        format!(
            "# is a walk from {}{limit}, along{}",
            self.rule(walk.seeds),
            self.graph(&walk.graph)
        )
    }

    fn graph(&self, graph: &Graph) -> String {
        let hop = |Hop { input, from, to, tests }: &Hop| {
            let step = format!("{} -> {}", Self::column(*input, *from), Self::column(*input, *to));
            self.table(*input, vec![step], tests)
        };
        let path = |hops: &Vec<Hop>| Vec::from_iter(hops.iter().map(hop)).join(", ");
        graph.paths.iter().map(|hops| format!("\n#   {}", path(hops))).collect()
    }
}
