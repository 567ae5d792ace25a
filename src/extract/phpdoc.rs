//! The types and the magic members that PHP's docblocks declare.

use super::builder::{Builder, UNKNOWN};
use super::captures::{Part, Role};
use super::facts::{DefId, ExprId, Flags, Form, Kind, ScopeId};
use super::jsdoc::split;
use super::marks::Mark;
use super::text;

/// A longer type is passed over, which also bounds the recursion over its parts.
const MAX_TYPE_BYTES: usize = 400;
/// A member that only a docblock declares is no symbol, and runs a magic method.
const DOCUMENTED: Flags = Flags::HIDDEN.union(Flags::DECLARATION).union(Flags::HOISTED);

/// `@word ty name`
struct Tag<'a> {
    word: &'a str,
    ty: &'a str,
    /// With its `$`, and without a method's parameters.
    name: &'a str,
}

/// Where the names in a type are looked up.
#[derive(Clone, Copy)]
struct NameSite {
    scope: ScopeId,
    at: u32,
}

fn tag(line: &str) -> Option<Tag<'_>> {
    let (word, rest) = line.trim_start().strip_prefix('@')?.split_once([' ', '\t'])?;
    let word = word.trim_start_matches("phpstan-").trim_start_matches("psalm-");
    let mut words = split(rest, ' ');
    words.retain(|word| !word.is_empty());
    // In `@method static Cart make()` the first word is no type.
    let is_static =
        word == "method" && words.len() > 2 && words[0] == "static" && !words[1].contains('(');
    let words = &words[usize::from(is_static)..];
    let name = words.get(1).map_or("", |name| name.trim_start_matches(['&', '.']));
    Some(Tag { word, ty: words.first()?, name: name.split('(').next()? })
}

impl<'a> Builder<'a> {
    /// Gives classes their magic members, and functions the types that they do not declare.
    pub fn read_docblocks(&mut self) {
        if !self.rules.is_php() {
            return;
        }
        for (index, mark) in self.marks.iter().enumerate() {
            let Some(def) = self.progress[index].def else { continue };
            let Some(body) = self.facts[def].body else { continue };
            let site = NameSite { scope: body, at: mark.span.start };
            for tag in self.docblock_tags(mark) {
                self.apply_tag(def, &tag, site);
            }
        }
    }

    /// The `@var` above a property or an assignment.
    pub fn docblock_variable(&mut self, mark: &Mark, scope: ScopeId) -> Option<ExprId> {
        if mark.role == Role::Def(Kind::Parameter) {
            return None;
        }
        let target = mark.part(Part::Pattern).map(|target| self.text.slice(target));
        let is_meant =
            |tag: &Tag| !tag.name.starts_with('$') || target.is_none_or(|it| it == tag.name);
        let tag =
            self.docblock_tags(mark).into_iter().find(|tag| tag.word == "var" && is_meant(tag))?;
        self.docblock_type(tag.ty, NameSite { scope, at: mark.span.start })
    }

    fn docblock_tags(&self, mark: &Mark) -> Vec<Tag<'a>> {
        let comment = self.comment_of(mark).map_or("", |comment| self.text.slice(comment));
        text::uncommented(comment).filter_map(tag).collect()
    }

    /// `site` is in the body of `def`.
    fn apply_tag(&mut self, def: DefId, tag: &Tag, site: NameSite) {
        let is_class = self.facts[def].kind.is_class_like();
        let described = match tag.word {
            "property" | "property-read" | "property-write" if is_class => {
                let name = self.name(tag.name.trim_start_matches('$'));
                Some(self.push_def(name, Kind::Field, DOCUMENTED, site.scope))
            }
            "method" if is_class && !tag.ty.contains('(') => {
                Some(self.push_method(tag.name, site.scope))
            }
            "param" => {
                let mut parameters = self.facts[site.scope].parameters.iter().copied();
                parameters.find(|&it| &self.facts.names[self.facts[it].name] == tag.name)
            }
            "return" if !is_class => Some(def),
            _ => None,
        };
        if let Some(described) = described
            && self.facts[described].ty.is_none_or(|written| written == UNKNOWN)
            && let Some(ty) = self.docblock_type(tag.ty, site)
        {
            self.facts[described].ty = Some(ty);
        }
    }

    fn push_method(&mut self, name: &str, class: ScopeId) -> DefId {
        let name = self.name(name);
        let method = self.push_def(name, Kind::Method, DOCUMENTED, class);
        self.push_scope(Some(class), Some(method));
        method
    }

    /// There is none for a type that names no class, such as `int`.
    fn docblock_type(&mut self, text: &str, site: NameSite) -> Option<ExprId> {
        let text = text.trim_matches([' ', '?']);
        if text.len() > MAX_TYPE_BYTES {
            return None;
        }
        let members = split(text, '|');
        let form = if members.len() > 1 {
            let types = members.into_iter().filter_map(|member| self.docblock_type(member, site));
            let types: Vec<ExprId> = types.collect();
            Form::Either(Some(self.push_list(&types)).filter(|types| types.len > 0)?)
        } else if let Some(item) = text.strip_suffix("[]") {
            self.docblock_array(item.trim_matches(['(', ')']), site)?
        } else if let Some((head, arguments)) =
            text.strip_suffix('>').and_then(|it| it.split_once('<'))
        {
            match head.trim_start_matches("non-empty-") {
                "array" | "list" | "iterable" => {
                    self.docblock_array(split(arguments, ',').last()?, site)?
                }
                _ => return self.docblock_type(head, site),
            }
        } else if matches!(text, "self" | "static" | "$this") {
            Form::This
        } else {
            Form::Documented(self.docblock_class(text, site)?)
        };
        Some(self.push_expr(form, site.scope, site.at))
    }

    /// An array is an object whose methods for loops and for indexing give its items.
    fn docblock_array(&mut self, item: &str, site: NameSite) -> Option<Form> {
        let item = self.docblock_type(item, site)?;
        let unnamed = self.name("");
        let array = self.push_def(unnamed, Kind::Object, Flags::empty(), site.scope);
        let body = self.push_scope(Some(site.scope), Some(array));
        for name in ["current", "offsetGet"] {
            let method = self.push_method(name, body);
            self.facts[method].ty = Some(item);
        }
        Some(Form::Def(array))
    }

    /// The names of classes start with a capital, and those of PHP's own types do not.
    fn docblock_class(&mut self, path: &str, site: NameSite) -> Option<ExprId> {
        let is_path = path.chars().all(|c| c.is_alphanumeric() || "_\\".contains(c));
        if !is_path || !path.rsplit('\\').next()?.starts_with(char::is_uppercase) {
            return None;
        }
        let mut outer = None;
        for part in path.split('\\') {
            let form = match outer {
                None if part.is_empty() => Form::Root,
                None => Form::Name(self.name(part)),
                Some(object) => Form::Member { object, name: self.name(part), is_path: true },
            };
            outer = Some(self.push_expr(form, site.scope, site.at));
        }
        outer
    }
}
