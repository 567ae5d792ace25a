//! The types that JSDoc comments give. A comment has no syntax tree, so they are read from its text.

use super::builder::{Builder, UNKNOWN};
use super::captures::Role;
use super::facts::{
    DefId, ExprId, Flags, Form, Import, ImportId, ImportKind, Kind, List, ScopeId, Span,
};
use super::marks::Mark;
use super::text;

/// A longer type is passed over, which also bounds the recursion over its parts.
const MAX_TYPE_BYTES: usize = 400;

/// `@word {ty} name`
struct Tag {
    word: String,
    ty: String,
    name: String,
}

/// Where the names in a type are looked up.
#[derive(Clone, Copy)]
struct NameSite {
    scope: ScopeId,
    at: u32,
}

fn tags(comment: &str) -> Vec<Tag> {
    if !comment.starts_with("/**") || !comment.contains('{') {
        return Vec::new();
    }
    let words = text::uncommented(comment).collect::<Vec<_>>().join(" ");
    let tag = |text: &str| {
        let (word, rest) = text.split_once('{')?;
        let ty = split(rest, '}')[0];
        let name = rest.get(ty.len() + 1..)?.trim_start_matches([' ', '[']);
        let name = name.split([' ', '=', ']']).next()?;
        Some(Tag { word: word.trim().to_owned(), ty: ty.to_owned(), name: name.to_owned() })
    };
    format!(" {words}").split(" @").skip(1).filter_map(tag).collect()
}

/// Splits at each `separator` that is outside all brackets. There is at least one part.
pub(super) fn split(text: &str, separator: char) -> Vec<&str> {
    let mut parts = Vec::new();
    let mut start = 0;
    let mut depth = 0;
    for (at, c) in text.char_indices() {
        match c {
            _ if c == separator && depth == 0 => {
                parts.push(&text[start..at]);
                start = at + 1;
            }
            '(' | '[' | '{' | '<' => depth += 1,
            '>' if text[..at].ends_with('=') => {}
            ')' | ']' | '}' | '>' => depth -= 1,
            _ => {}
        }
    }
    parts.push(&text[start..]);
    parts
}

fn between(text: &str, open: char, close: char) -> Option<&str> {
    text.strip_prefix(open)?.strip_suffix(close)
}

impl Builder<'_> {
    /// Declares the `@typedef`s, and gives functions the types of their parameters and results.
    pub fn read_doc_types(&mut self) {
        if !self.rules.has_jsdoc_types() {
            return;
        }
        let marks = self.marks;
        for (index, mark) in marks.iter().enumerate() {
            if mark.role == Role::Comment {
                self.declare_typedefs(mark.span);
            } else if let Some(function) = self.progress[index].def {
                self.type_function(function, mark);
            }
        }
    }

    /// The `@type` above a variable, or above an assignment to a field.
    pub fn documented_type(&mut self, mark: &Mark, scope: ScopeId) -> Option<ExprId> {
        if self.rules.is_php() {
            return self.docblock_variable(mark, scope);
        }
        if !self.rules.has_jsdoc_types() || mark.role == Role::Def(Kind::Parameter) {
            return None;
        }
        let comment = self.comment_of(mark)?;
        self.type_tag(comment, scope)
    }

    /// The `@type` right before an expression in brackets.
    pub fn documented_cast(&mut self, span: Span, scope: ScopeId) -> Option<ExprId> {
        if !self.rules.has_jsdoc_types() || !self.text.slice(span).starts_with('(') {
            return None;
        }
        let before = self.leaders.partition_point(|leader| leader.span.end <= span.start);
        let comment = self.leaders[..before].last()?.span;
        if !self.text.between(comment.end, span.start).trim_start().is_empty() {
            return None;
        }
        let ty = self.type_tag(comment, scope)?;
        Some(self.wrap(ty, Form::Cast(ty)))
    }

    pub fn comment_of(&self, mark: &Mark) -> Option<Span> {
        let mut spans = self.leaders_of(mark).into_iter().map(|leader| leader.span);
        spans.rfind(|&span| self.text.slice(span).starts_with("/**"))
    }

    fn type_tag(&mut self, comment: Span, scope: ScopeId) -> Option<ExprId> {
        let tag = tags(self.text.slice(comment)).into_iter().find(|tag| tag.word == "type")?;
        self.doc_type(&tag.ty, NameSite { scope, at: comment.start })
    }

    fn type_function(&mut self, function: DefId, mark: &Mark) {
        let Some((comment, body)) = self.comment_of(mark).zip(self.facts[function].body) else {
            return;
        };
        let site = NameSite { scope: self.facts[function].scope, at: comment.start };
        let tags = tags(self.text.slice(comment));
        let written = tags.iter().filter(|tag| tag.word == "param" && !tag.name.contains('.'));
        for (position, parameter) in self.facts[body].parameters.clone().into_iter().enumerate() {
            let tag = match &self.facts.names[self.facts[parameter].name] {
                // A parameter that is taken apart has no name.
                "" => written.clone().nth(position),
                name => written.clone().find(|tag| tag.name == name),
            };
            if let Some(ty) = tag.and_then(|tag| self.doc_type(&tag.ty, site)) {
                self.facts[parameter].ty = Some(ty);
            }
        }
        if let Some(tag) = tags.iter().find(|tag| matches!(&*tag.word, "return" | "returns"))
            && self.facts[function].kind.is_callable()
        {
            self.facts[function].ty = self.doc_type(&tag.ty, site);
        }
    }

    fn declare_typedefs(&mut self, comment: Span) {
        let site = NameSite { scope: ScopeId::FILE, at: comment.start };
        let tags = tags(self.text.slice(comment));
        for (position, tag) in tags.iter().enumerate().filter(|(_, tag)| tag.word == "typedef") {
            let name = self.name(&tag.name);
            if self.declared.contains_key(&(site.scope, name)) {
                continue;
            }
            let own = tags[position + 1..].iter().take_while(|tag| tag.word != "typedef");
            let fields = own.filter(|tag| matches!(&*tag.word, "property" | "prop"));
            let fields: Vec<_> = fields.map(|tag| (&*tag.name, &*tag.ty)).collect();
            let ty = if fields.is_empty() {
                self.doc_type(&tag.ty, site)
            } else {
                Some(self.doc_object(&fields, site))
            };
            let flags = Flags::HOISTED | Flags::EXPORTED;
            let alias = self.push_def(name, Kind::Alias, flags, site.scope);
            self.facts[alias].ty = ty;
        }
    }

    /// There is none for a type that says nothing, such as `Object`.
    fn doc_type(&mut self, text: &str, site: NameSite) -> Option<ExprId> {
        if text.len() > MAX_TYPE_BYTES || split(text, '=').iter().any(|p| p.starts_with('>')) {
            return None;
        }
        let text = text.trim_matches([' ', '?', '!', '=']).trim_start_matches("readonly ");
        let separator = ['|', '&'].into_iter().find(|&c| split(text, c).len() > 1);
        let form = if let Some(separator) = separator {
            Form::Either(self.doc_types(text, separator, site))
        } else if let Some(item) = text.strip_prefix("...").or(text.strip_suffix("[]")) {
            let base = self.doc_name("Array", site)?;
            Form::Generic { base, arguments: self.doc_types(item, ',', site) }
        } else if let Some(inner) = between(text, '(', ')') {
            return self.doc_type(inner, site);
        } else if let Some(items) = between(text, '[', ']') {
            Form::Tuple(self.doc_types(items, ',', site))
        } else if let Some(fields) = between(text, '{', '}') {
            let fields = split(fields, ',').into_iter().filter_map(|field| field.split_once(':'));
            return Some(self.doc_object(&fields.collect::<Vec<_>>(), site));
        } else if let Some(class) = text.strip_prefix("typeof ") {
            Form::ClassOf(self.doc_type(class, site)?)
        } else if let Some((head, rest)) = text.strip_suffix('>').and_then(|t| t.split_once('<')) {
            let head = head.trim_end_matches('.');
            let base = self.doc_name(if head == "Object" { "Record" } else { head }, site)?;
            Form::Generic { base, arguments: self.doc_types(rest, ',', site) }
        } else {
            let name = self.doc_name(text, site)?;
            self.facts[name].form
        };
        let ty = self.push_expr(form, site.scope, site.at);
        Some(self.wrap(ty, Form::Documented(ty)))
    }

    fn doc_types(&mut self, text: &str, separator: char, site: NameSite) -> List {
        let parts = split(text, separator).into_iter();
        let types: Vec<_> = parts.map(|p| self.doc_type(p, site).unwrap_or(UNKNOWN)).collect();
        self.push_list(&types)
    }

    fn doc_name(&mut self, text: &str, site: NameSite) -> Option<ExprId> {
        let form = match text {
            "Object" | "object" | "any" | "*" => return None,
            "string" => Form::Builtin(self.name("String")),
            _ if let Some(rest) = text.strip_prefix("import(") => {
                let (module, member) = rest.split_once(')')?;
                self.doc_import(text, text::unquoted(module), member.strip_prefix('.'), site)
            }
            _ if let Some((object, name)) = text.rsplit_once('.') => {
                let object = self.doc_name(object, site)?;
                Form::Member { object, name: self.name(name), is_path: false }
            }
            _ => Form::Name(self.name(text)),
        };
        Some(self.push_expr(form, site.scope, site.at))
    }

    /// Binds `import("./cart").Cart` under its whole text, which no name in the code can be.
    fn doc_import(
        &mut self,
        whole: &str,
        module: &str,
        name: Option<&str>,
        site: NameSite,
    ) -> Form {
        let bound = self.name(whole);
        let scope = ScopeId::FILE;
        let import = Import {
            kind: ImportKind::Named,
            flags: Flags::TYPE_ONLY,
            scope,
            module: self.name(module),
            name: name.map(|name| self.name(name)),
            alias: None,
            bound_prefix: None,
            is_used_as_type: false,
            at: site.at,
            line: self.text.line_of(site.at),
        };
        let id = ImportId(self.facts.imports.len() as u32);
        self.facts.imports.push(import);
        let def = self.push_def(bound, Kind::Import, Flags::HOISTED, scope);
        self.facts[def].value = Some(self.push_expr(Form::Import(id), scope, site.at));
        Form::Name(bound)
    }

    /// An object type with these names and types.
    fn doc_object(&mut self, fields: &[(&str, &str)], site: NameSite) -> ExprId {
        let unnamed = self.name("");
        let object = self.push_def(unnamed, Kind::Object, Flags::empty(), site.scope);
        let body = self.push_scope(Some(site.scope), Some(object));
        for (name, ty) in fields {
            let name = self.name(name.trim_matches([' ', '?']));
            let field = self.push_def(name, Kind::Field, Flags::HOISTED, body);
            self.facts[field].ty = self.doc_type(ty, site);
        }
        self.push_expr(Form::Def(object), site.scope, site.at)
    }
}
