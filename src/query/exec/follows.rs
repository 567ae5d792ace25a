//! Which way a query follows calls, so that its answer can say what it may lack.

use serde::{Deserialize, Serialize};

use crate::engine::{Graph, Input, Pairs, Question, Reading, Selection, Test};

/// A scan of all calls goes both ways.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Follows {
    pub callers: bool,
    pub callees: bool,
}

impl Follows {
    pub(super) fn add_reading(&mut self, reading: &Reading) {
        match reading {
            Reading::Rows { selection, .. } | Reading::Existence(selection) => {
                self.add_selection(selection);
            }
            Reading::Pairs(Pairs { graph, question, .. }) => {
                self.add_graph(graph);
                if matches!(question, Question::All | Question::Starts | Question::Cycles) {
                    self.add_graph(&graph.clone().reversed());
                }
            }
            Reading::Check(_) => {}
        }
    }

    pub(super) fn add_graph(&mut self, graph: &Graph) {
        for hop in graph.hops() {
            self.add(hop.input, &[hop.from], &hop.tests);
        }
    }

    pub(super) fn add_selection(&mut self, Selection { input, key, tests, probes }: &Selection) {
        self.add(*input, key, tests);
        for probe in probes {
            self.add_selection(&probe.selection);
        }
    }

    fn add(&mut self, input: Input, key: &[usize], tests: &[(usize, Test)]) {
        if let Input::Stored(relation) = input
            && relation.name == "call"
        {
            let fixed = tests.iter().filter(|(_, test)| test.only_value().is_some());
            let known = Vec::from_iter(key.iter().copied().chain(fixed.map(|&(column, _)| column)));
            self.callers |= !known.contains(&relation.column("caller"));
            self.callees |= !known.contains(&relation.column("callee"));
        }
    }
}
