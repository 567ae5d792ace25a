//! What the functions of libraries make of strings and URLs. They are known by their last names.

use super::evaluator::Evaluator;
use super::value::{Bound, Passing, Text, Value, concatenated};
use crate::extract::facts::{CallStyle, Form};
use crate::lang::{Effects, Family};
use crate::resolve::format::Holes;

/// Stands before the name of a route in an unknown part, which is that route's path.
pub const ROUTE_MARK: &str = "route ";

/// These give back the function or the object that they are passed.
const WRAPPERS: &str =
    "useCallback freeze memoize debounce throttle reactive readonly unref toValue";
/// These methods leave the path in their receiver as it is, but for its case and outer slashes.
const KEEPING_METHODS: &str = "toString ToString String to_s to_string as_str trim Trim TrimEnd \
    TrimStart trimEnd strip lstrip rstrip toUpperCase toLowerCase upper \
    lower toUri toURI toURL toUriString build buildAndExpand queryParam encode";
/// These functions do that with their first argument.
const KEEPING_FUNCTIONS: &str = "str String Uri URI Request Parse parse create encodeURI \
    encodeURIComponent quote PathEscape TrimSuffix TrimPrefix TrimRight TrimLeft fromPath \
    fromUriString fromHttpUrl url";
/// These methods put their second argument in place of their first.
const REPLACING_METHODS: &str = "replace replaceAll Replace";
/// A pattern with one of these may be a regular expression.
const REGEX_SIGNS: [char; 8] = ['\\', '^', '$', '[', '(', '*', '+', '|'];
/// These put slashes between their arguments.
const JOINING_FUNCTIONS: &str = "join Join JoinPath joinURL urlJoin";
/// These give the path of the route that has their first argument as its name.
const REVERSING_FUNCTIONS: &str = "reverse reverse_lazy url_for url_path_for route";
/// The members of a URL object that hold its path.
const PATH_MEMBERS: &str = "href pathname";

fn is_among(names: &str, name: &str) -> bool {
    names.split_ascii_whitespace().any(|own| own == name)
}

impl Evaluator<'_> {
    pub(super) fn of_library_call(&mut self, call: &Bound) -> Vec<Value> {
        if is_among(WRAPPERS, self.name_of(call.expr)) {
            return self.argument(call, Passing::at(0));
        }
        vec![Value::Result(call.clone())]
    }

    /// An option that the result was made with: as a keyword, in an object, or by a builder's method.
    pub(super) fn item_of_result(&mut self, call: &Bound, key: &str) -> Vec<Value> {
        if is_among(PATH_MEMBERS, key) {
            return vec![Value::Result(call.clone())];
        }
        if is_among(KEEPING_METHODS, key) || is_among(REPLACING_METHODS, key) {
            return Value::unknown(key);
        }
        if self.name_of(call.expr) == key && key.starts_with("base") {
            return self.argument(call, Passing::at(0));
        }
        let mut items = self.argument(call, Passing::by(key));
        let mut is_open = false;
        for argument in self.arguments(call) {
            for value in self.values(&argument) {
                match value {
                    Value::Collection(..) => items.extend(self.item(&value, key)),
                    other => is_open |= !matches!(other, Value::Text(_)),
                }
            }
        }
        if items.is_empty() && key.starts_with("base") {
            items = self.item_of_wrapped(call, key);
        }
        if items.is_empty()
            && let Some(object) = self.object(call)
        {
            items = self.each(&object, |this, earlier| match earlier {
                Value::Result(_) => this.item(earlier, key),
                _ => Vec::new(),
            });
        }
        let is_new =
            matches!(self.program[call.expr].form, Form::Call { style: CallStyle::New, .. });
        let is_absent = is_new && !is_open && key == "method";
        if items.is_empty() && !is_absent { Value::unknown(key) } else { items }
    }

    /// A library that wraps a client leaves it its options, as in `client = limited(client)`.
    fn item_of_wrapped(&mut self, call: &Bound, key: &str) -> Vec<Value> {
        self.assigning.push(call.expr);
        let mut wrapped = self.argument(call, Passing::at(0));
        self.assigning.pop();
        wrapped.retain(|it| matches!(it, Value::Result(inner) if inner.expr != call.expr));
        wrapped.iter().flat_map(|client| self.item(client, key)).filter(Value::is_known).collect()
    }

    /// It has no `Value::Result`.
    pub(super) fn text_of_result(&mut self, call: &Bound) -> Vec<Value> {
        let texts = self.text_of_method(call).or_else(|| self.text_of_function(call));
        match texts.filter(|texts| !texts.is_empty()) {
            Some(texts) => texts.into_iter().map(Value::Text).collect(),
            None => Value::unknown(""),
        }
    }

    fn text_of_method(&mut self, call: &Bound) -> Option<Vec<Text>> {
        let object = self.object(call)?;
        let name = self.name_of(call.expr);
        let arguments = self.arguments(call);
        let effects = self.program[call.expr.file].rules.library.methods.of(name);
        if is_among(KEEPING_METHODS, name) {
            return Some(self.texts(&object));
        }
        if is_among(REPLACING_METHODS, name) {
            return Some(self.replaced(call, &object));
        }
        let holes = Holes::of(effects);
        if holes.is_none() && !["join", "concat"].contains(&name) {
            return None;
        }
        match (&self.values(&object)[..], holes, &arguments[..]) {
            ([Value::Text(_), ..], Some(holes), _) => Some(self.filled(&object, holes, &arguments)),
            ([Value::Text(_), ..], None, _) if name == "concat" => {
                Some(self.joined(&[&[object], &arguments[..]].concat(), ""))
            }
            ([Value::Text(_)], None, [list]) => self.list_joined(list, &object),
            ([Value::Collection(..)], None, [separator]) => self.list_joined(&object, separator),
            _ => None,
        }
    }

    fn replaced(&mut self, call: &Bound, object: &Bound) -> Vec<Text> {
        let mut texts = self.texts(object);
        let pattern = match &self.argument(call, Passing::at(0))[..] {
            [Value::Text(pattern)] if !pattern.text.contains(REGEX_SIGNS) => pattern.text.clone(),
            // Most such patterns trim slashes or fill placeholders, but one may do anything.
            _ => {
                texts.push(Text { is_doubtful: true, ..Text::unknown("") });
                return texts;
            }
        };
        if pattern.chars().all(|it| it == '/') {
            return texts;
        }
        let is_once = self.program[call.expr.file].family == Family::JavaScript
            && self.name_of(call.expr) == "replace";
        let count = if is_once { 1 } else { usize::MAX };
        let passed = self.argument(call, Passing::at(1));
        let mut wholes = Vec::new();
        for new in self.as_texts(passed, pattern.trim_matches(['{', '}', ':'])) {
            wholes.extend(texts.iter().map(|old| Text {
                text: old.text.replacen(&pattern, &new.text, count),
                is_doubtful: old.is_doubtful || new.is_doubtful,
            }));
        }
        wholes
    }

    fn list_joined(&mut self, list: &Bound, separator: &Bound) -> Option<Vec<Text>> {
        let [list @ Value::Collection(literal, _)] = &self.values(list)[..] else { return None };
        let separator = self.texts(separator).pop()?;
        let items = self.written_items(literal);
        let mut wholes = (!items.is_empty()).then(|| self.joined(&items, &separator.text))?;
        if self.is_added_to(list) {
            wholes.push(Text { is_doubtful: true, ..Text::unknown("") });
        }
        Some(wholes)
    }

    fn text_of_function(&mut self, call: &Bound) -> Option<Vec<Text>> {
        let name = self.name_of(call.expr);
        let arguments = self.arguments(call);
        let effects = self.program[call.expr.file].rules.library.functions.of(name);
        let is_environment = self.object(call).is_some_and(|it| self.name_of(it.expr) == "environ");
        let (first, rest) = arguments.split_first()?;
        Some(match (name, rest) {
            _ if let Some(holes) = Holes::of(effects) => self.filled(first, holes, rest),
            (_, [default]) if effects.contains(Effects::DEFAULTS) || is_environment => {
                [vec![Text::unknown("")], self.texts(default)].concat()
            }
            ("URL", []) => self.texts(first),
            ("URL", [base]) => self.relative_to(base, first),
            ("urljoin", [path]) => self.relative_to(first, path),
            _ if is_among(KEEPING_FUNCTIONS, name) => self.texts(first),
            (_, [_, ..]) if is_among(JOINING_FUNCTIONS, name) => self.joined(&arguments, "/"),
            _ if is_among(REVERSING_FUNCTIONS, name) => {
                let route = |name: Text| match name.is_whole() {
                    true => Text::unknown(&format!("{ROUTE_MARK}{}", name.text)),
                    false => Text::unknown(""),
                };
                self.texts(first).into_iter().map(route).collect()
            }
            _ => return None,
        })
    }

    /// A path that starts with a slash takes only the host from its base.
    fn relative_to(&mut self, base: &Bound, path: &Bound) -> Vec<Text> {
        let bases = self.texts(base);
        let mut wholes = Vec::new();
        for path in self.texts(path) {
            let mut heads = bases.clone();
            for head in &mut heads {
                let host = head.text.find("://").map_or(0, |scheme| scheme + "://".len());
                if path.text.contains("://") {
                    head.text.clear();
                } else if !path.text.starts_with('/') {
                    head.text.push('/');
                } else if let Some(slash) = head.text[host..].find('/') {
                    head.text.truncate(host + slash);
                }
            }
            wholes.extend(concatenated(heads, &[path]));
        }
        wholes
    }
}
