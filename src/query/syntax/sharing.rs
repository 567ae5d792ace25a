//! The lines of a header by which files add rows to one rule: `shared`, `adds` and `when`.

use super::{Body, Definition, ENTRY, Expr, Query, Shape, Span};
use crate::error::{Result, suggest};
use crate::store::schema::{self, Access, Relation};
use crate::store::{Cell, Snapshot};

#[derive(Debug, Default)]
pub struct Sharing {
    /// The word by which other files may add rows to its `?`.
    pub shared: Option<Span>,
    /// Its rules whose rows go to the shared rules of the same names.
    pub adds: Vec<Span>,
    pub whens: Vec<When>,
}

/// A row that a project must have for a file's additions to count.
#[derive(Debug)]
pub struct When {
    name: Span,
    relation: &'static Relation,
    columns: Vec<(usize, String)>,
}

impl Sharing {
    /// Whether some `when` has this string.
    pub fn awaits(&self, text: &str) -> bool {
        self.whens.iter().flat_map(|when| &when.columns).any(|(_, own)| own == text)
    }

    /// It does if any `when` holds, or if there is none.
    pub fn applies(&self, snapshot: &Snapshot) -> Result<bool> {
        for When { relation, columns, .. } in &self.whens {
            let known = columns.iter().map(|(column, text)| (*column, Cell::Text(text)));
            if snapshot.has_row(relation, &Vec::from_iter(known))? {
                return Ok(true);
            }
        }
        Ok(self.whens.is_empty())
    }
}

impl When {
    /// It is tested for every query that uses a shared rule, so it must lead straight to its rows.
    pub(super) fn new(name: &Span, written: &[(Span, Expr)]) -> Result<Self> {
        let relation = schema::find(name.text()).ok_or_else(|| {
            let help = suggest(name.text(), schema::all().iter().map(|relation| relation.name));
            name.error_with_help(format!("no relation is named `{}`", name.text()), help)
        })?;
        let columns = written.iter().map(|(column, value)| known_column(relation, column, value));
        let columns = columns.collect::<Result<Vec<_>>>()?;
        if columns.iter().all(|&(column, _)| relation.columns[column].access > Access::Home) {
            let cause = "`when` needs a column that is indexed";
            return Err(name.error_with_help(cause, r#"as in: when *import{package: "flask"}"#));
        }
        Ok(Self { name: name.clone(), relation, columns })
    }
}

fn known_column(relation: &Relation, name: &Span, value: &Expr) -> Result<(usize, String)> {
    let column = relation.find(name.text()).ok_or_else(|| {
        let help = suggest(name.text(), relation.columns.iter().map(|column| column.name));
        name.error_with_help(format!("`{}` has no column `{}`", relation.name, name.text()), help)
    })?;
    let text = match &value.shape {
        Shape::Constant(constant) if relation.columns[column].kind == schema::Kind::Text => {
            constant.as_str()
        }
        _ => None,
    };
    let text =
        text.ok_or_else(|| value.span.error("`when` compares columns of text with strings"))?;
    match relation.columns[column].choices() {
        Some(choices) if !choices.contains(&text) => Err(value.span.error_with_help(
            format!("`{}` is never `{text}`", name.text()),
            suggest(text, choices),
        )),
        _ => Ok((column, text.to_owned())),
    }
}

impl Definition {
    /// Whether it is `name[...] <- []`, which only names the columns.
    pub(in crate::query) fn is_empty(&self) -> bool {
        matches!(&self.body, Body::Constant(Expr { shape: Shape::List(rows), .. }) if rows.is_empty())
    }
}

impl Query {
    pub(super) fn check_sharing(&self) -> Result<()> {
        let Sharing { shared, adds, whens } = &self.sharing;
        if let Some(name) = adds.iter().find(|name| !self.defines(name.text())) {
            return Err(name.error(format!("this file has no rule `{}` to add", name.text())));
        }
        if let ([], [when, ..]) = (&adds[..], &whens[..]) {
            return Err(when
                .name
                .error("`when` says when a file `adds`, and this one adds nothing"));
        }
        let entry = self.definition(ENTRY);
        let is_plain = (entry.is_empty() || matches!(entry.body, Body::Atom(_)))
            && !entry.head.is_empty()
            && entry.head.iter().all(|column| column.aggregate.is_none());
        match shared {
            Some(word) if !is_plain => Err(word.error_with_help(
                "the `?` of a shared rule names its columns, and has no aggregate",
                "write `?[a, b] <- []`, or give it rows of its own with `:=`",
            )),
            _ => Ok(()),
        }
    }

    pub(in crate::query) fn require_answer(&self) -> Result<()> {
        match self.sharing.adds.first() {
            Some(rule) if !self.has_answer() => Err(rule.error_with_help(
                format!("{} only adds rows to shared rules", self.origin()),
                format!("ask one of those, such as `{}`", rule.text()),
            )),
            _ => Ok(()),
        }
    }
}
