//! The edges that a test runner adds: set-up code, and fixtures by their names.

use rustc_hash::FxHashMap;

use super::{Builder, Site};
use crate::error::Result;
use crate::extract::facts::Kind;
use crate::reach::code::SymbolId;
use crate::reach::graph::{How, Hub, Node};
use crate::reach::suite::Setup;

/// The hub of each shared list, by the list's address.
type SharedNodes = FxHashMap<*const Setup, Node>;

impl Builder<'_> {
    pub fn add_tests(&mut self) -> Result<()> {
        let suite = self.suite;
        let mut shared = SharedNodes::default();
        for (position, file) in suite.files.iter().enumerate() {
            self.project.cancel.check()?;
            let node = self.hubs.node(Hub::Setup(position));
            self.link_hub(node, Hub::Wiring(None), How::Config);
            self.link_hub(node, Hub::Wiring(Some(file.family)), How::Config);
            for setup in &file.setup {
                self.add_setup(node, setup, &mut shared);
            }
        }
        for &hook in &suite.hooks {
            self.link(self.scope_of(hook), self.used(hook), How::Fixture);
        }
        let any = self.hubs.node(Hub::AnyFixture);
        for (name, definitions) in &suite.fixtures {
            let node = self.hubs.node(Hub::Fixture(name.clone()));
            self.link(any, node, How::Library);
            for &fixture in definitions {
                self.link_if(node, self.used(fixture), How::Fixture, Some(self.scope_of(fixture)));
            }
        }
        for (requester, name) in &suite.requests {
            let known = name.clone().map(Hub::Fixture);
            self.link_hub(self.used(*requester), known.unwrap_or(Hub::AnyFixture), How::Fixture);
        }
        Ok(())
    }

    fn add_setup(&mut self, node: Node, setup: &Setup, shared: &mut SharedNodes) {
        let code = self.code;
        match *setup {
            Setup::Load(file) => self.link(node, self.loaded(file), How::Fixture),
            Setup::Run(module) if code[module].kind == Kind::Module => {
                self.link(node, self.used(module), How::Config);
            }
            Setup::Run(symbol) => self.link(node, self.used(symbol), How::Fixture),
            Setup::Example { family, ref text } => {
                let Some(file) = code.files_in(family).next() else { return };
                self.add_words(Site { source: code[file].module, node, line: 0 }, family, text);
            }
            Setup::Shared(ref list) => {
                let hub = self.shared_node(list, shared);
                self.link(node, hub, How::Fixture);
            }
        }
    }

    fn shared_node(&mut self, list: &[Setup], shared: &mut SharedNodes) -> Node {
        if let Some(&node) = shared.get(&list.as_ptr()) {
            return node;
        }
        let node = self.hubs.node(Hub::SharedSetup(shared.len()));
        shared.insert(list.as_ptr(), node);
        for setup in list {
            self.add_setup(node, setup, shared);
        }
        node
    }

    /// A fixture or a hook serves the tests of its class, or of whatever loads its file.
    fn scope_of(&self, symbol: SymbolId) -> Node {
        let class = self.code.class_of(symbol);
        class.map_or(self.loaded(self.code[symbol].file), |class| self.used(class))
    }
}
