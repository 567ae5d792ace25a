//! What an agent is told before its first call. It names only the tools that are offered.

use super::{Group, Offer};

const OPENING: &str = "Answers about this repository's code, always as it is on disk.";

const GRAPH: &str = r#"These calls do most jobs, with no call before them:
- Who calls or uses these? impact {"symbol": "Cart.total,send_mail", "depth": 1}
- What does a change touch, which routes reach it, which tests does it need? impact {"symbol": "Cart.total"}, or impact {} for the uncommitted changes
- Where is this, and how does it work? explore {"query": "names, a question, an issue or a stack trace"}
- How does one reach the other? datalog {"name": "call-path", "params": {"from": "checkout", "to": "save"}}; the name "routes" lists HTTP routes with their handlers
A symbol is `name`, `Class.name`, `path:Class.name`, `path:line` or a route: `PUT /users/7`. Where an answer says `complete`, do not check it with grep. Where it says `uncertain`, read just the lines that it names. If you work in another git worktree, pass it as `worktree`."#;

/// For each group, what to say of it.
const ADVICE: [(Group, &str); 4] = [
    (Group::Graph, GRAPH),
    (
        Group::Structure,
        "For outlines, go from analyze_directory to analyze_file to analyze_symbol.",
    ),
    (
        Group::Search,
        "To look up one name or text, call find_definitions, find_references or search_text.",
    ),
    (Group::Workflow, "start_session holds back edits until the code has been explored."),
];

pub fn instructions(offer: Offer) -> String {
    let offered = ADVICE.iter().filter(|(group, _)| offer.has(*group));
    let mut lines = vec![OPENING];
    lines.extend(offered.map(|(_, advice)| *advice));
    lines.join("\n")
}
