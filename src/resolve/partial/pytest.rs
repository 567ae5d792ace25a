//! The values that `@pytest.mark.parametrize` gives a test's parameter.

use super::evaluator::Evaluator;
use super::value::{Bound, Passing, Value};
use crate::resolve::db::DefRef;

impl Evaluator<'_> {
    pub(super) fn parametrized(&mut self, test: DefRef, name: &str) -> Option<Vec<Value>> {
        let facts = self.facts(test.file);
        let symbol =
            &facts[facts[test.id].symbol.filter(|_| self.program[test.file].rules.is_python())?];
        let above = symbol.start_line..symbol.line;
        let marks = facts.sites.iter().filter(|site| above.contains(&site.line));
        marks.filter(|site| &facts.names[site.name] == "parametrize").find_map(|site| {
            let mark = Bound { expr: test.with(site.call), frames: None };
            let names = self.names_in(&mark);
            let position = names.iter().position(|own| own == name)?;
            let lists =
                self.argument(&mark, Passing { position: Some(1), keyword: Some("argvalues") });
            let cases = Vec::from_iter(lists.iter().flat_map(|list| self.elements(list)));
            let values = cases.into_iter().flat_map(|case| match &case {
                Value::Result(call) if self.name_of(call.expr) == "param" => {
                    self.argument(call, Passing::at(position))
                }
                _ if names.len() == 1 => vec![case],
                _ => self.element(&case, position),
            });
            Some(values.collect())
        })
    }

    /// They are one string with commas, or a list.
    fn names_in(&mut self, mark: &Bound) -> Vec<String> {
        let mut names =
            self.argument(mark, Passing { position: Some(0), keyword: Some("argnames") });
        if let [list @ Value::Collection(..)] = &names[..] {
            names = self.elements(list);
        }
        let texts = self.as_texts(names, "");
        texts.iter().flat_map(|it| it.text.split(',')).map(|it| it.trim().to_owned()).collect()
    }
}
