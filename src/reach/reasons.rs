//! Says in words why one symbol may run another.

use super::Reach;
use super::code::SymbolId;
use super::graph::{Edge, How, Hub};
use super::outside::UseKind;
use super::search::{Step, Via};
use crate::http::Endpoint;

impl Reach {
    /// A clause about the symbol that the step arrives at.
    pub(super) fn reason(&self, step: &Step) -> String {
        let Some(edge) = step.edge else { return "it starts here".to_owned() };
        let at = match step.via {
            Some(Via { symbol, line: line @ 1.. }) => {
                format!(" at {}:{line}", self.code.file_of(symbol).path)
            }
            _ => String::new(),
        };
        let named_by = |kind| self.outside.file_naming(step.symbol, kind).unwrap_or("a file");
        match edge.how {
            How::Call => format!("it is called{at}"),
            How::Read => format!("it is used{at}"),
            How::Dispatch => format!("it overrides what is used{at}"),
            How::Inline => "it is part of a definition that may run".to_owned(),
            How::Fixture => "the test runner runs it".to_owned(),
            How::Part => "they belong to one definition".to_owned(),
            How::Load => format!("it is loaded{at}"),
            How::Implicit => "the language may call it without a name".to_owned(),
            How::Name => format!("the name is used{at}"),
            How::String => format!("a string names it{at}"),
            How::Computed => self.lookup_reason(step.symbol, edge),
            How::Library => self.library_reason(step.symbol, edge, &at),
            How::Decorator => {
                let mut decorators = self.code[step.symbol].decorators.iter();
                let name =
                    decorators.find(|decorator| decorator.registers).map(|found| &*found.name);
                format!("it is decorated with {}", name.unwrap_or("an annotation"))
            }
            How::Template => format!("the template {} names it", named_by(UseKind::Template)),
            How::Config if self.outside.file_naming(step.symbol, UseKind::Migration).is_some() => {
                "it is a migration, which may set the database up".to_owned()
            }
            How::Config if self.code.is_file(step.symbol) => {
                "the runner's config leads to it".to_owned()
            }
            How::Config => {
                let file = self.outside.file_naming(step.symbol, UseKind::Plugin);
                format!("{} names it", file.unwrap_or(named_by(UseKind::Config)))
            }
            How::Request => match self.graph.hub_at(edge.from) {
                Some(&Hub::Route(route)) => {
                    let Endpoint { method, path, .. } = &self.traffic.endpoints[route];
                    format!("it handles {method} {path}, which may be requested{at}")
                }
                _ => format!("it is requested{at}"),
            },
            How::Url => format!("it takes part in serving a request{at}"),
            How::Injection => "a framework injects it".to_owned(),
            How::Program => format!("it is a program that may be started{at}"),
        }
    }

    fn lookup_reason(&self, symbol: SymbolId, edge: Edge) -> String {
        let is_python = self.code.file_of(symbol).language.name == "python";
        match self.graph.hub_at(edge.from) {
            Some(Hub::Computed { pattern, .. }) if pattern != "*" && is_python => {
                format!("getattr looks up {pattern}")
            }
            Some(Hub::Computed { pattern, .. }) if pattern != "*" => {
                format!("{pattern} is looked up")
            }
            Some(Hub::Computed { .. }) => "it may be looked up by a computed name".to_owned(),
            Some(Hub::Subclasses(..)) => "it may be found among the subclasses".to_owned(),
            _ if self.code.is_file(symbol) => "it may be imported by a computed name".to_owned(),
            _ => "its module is handed on whole".to_owned(),
        }
    }

    fn library_reason(&self, symbol: SymbolId, edge: Edge, at: &str) -> String {
        let code = &self.code;
        let inert = &code.file_of(symbol).runtime().inert_bases;
        let base_of = |class: SymbolId| {
            let lineage = code.lineage(&code.descent(&[class])).into_iter();
            let mut bases = lineage.flat_map(|ancestor| &code[ancestor].external_bases);
            let base = bases.find(|base| !inert.has(base));
            base.map_or("a library's class", |base| base.rsplit('.').next().unwrap_or(base))
        };
        match self.graph.hub_at(edge.from) {
            Some(&Hub::Inherited(class) | &Hub::CalledBack(class)) => {
                format!("it may override a member of {}", base_of(class))
            }
            Some(Hub::Exposed(_) | Hub::Unnamed(_)) => {
                format!("a library may call it on what it is handed{at}")
            }
            Some(Hub::Container(_)) => "a framework may find it by a scan".to_owned(),
            Some(Hub::Wiring(_)) => "another language may call it".to_owned(),
            _ if code[symbol].is_type() => {
                format!("it may be found as a subclass of {}", base_of(symbol))
            }
            _ => "it implements a trait".to_owned(),
        }
    }
}
