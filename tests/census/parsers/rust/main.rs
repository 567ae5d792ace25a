//! The calls and definitions that `syn` finds, also in those macro arguments that are plain Rust.

use std::path::Path;

use syn::punctuated::Punctuated;
use syn::visit::{self, Visit};
use syn::{Block, Expr, ForeignItem, Ident, ImplItem, Item, Token, TraitItem};

struct Rows<'a> {
    file: &'a str,
    /// Inside a block, a constant or a static is a local.
    is_in_block: bool,
}

impl Rows<'_> {
    fn add(&self, kind: &str, name: &Ident) {
        if name != "_" && name != "Self" && name != "self" {
            println!("{}\t{}\t{kind}\t{name}", self.file, name.span().start().line);
        }
    }

    fn add_call(&self, path: &syn::Path) {
        if let Some(last) = path.segments.last() {
            self.add("call", &last.ident);
        }
    }

    fn add_callee(&self, callee: &Expr) {
        match callee {
            Expr::Path(callee) => self.add_call(&callee.path),
            Expr::Paren(callee) => self.add_callee(&callee.expr),
            Expr::Field(syn::ExprField { member: syn::Member::Named(name), .. }) => {
                self.add("call", name);
            }
            _ => {}
        }
    }
}

fn item_name(item: &Item) -> Option<&Ident> {
    match item {
        Item::Const(item) => Some(&item.ident),
        Item::Enum(item) => Some(&item.ident),
        Item::Macro(item) => item.ident.as_ref(),
        // `mod name;` is an import of the file that defines the module.
        Item::Mod(item) if item.content.is_some() => Some(&item.ident),
        Item::Static(item) => Some(&item.ident),
        Item::Struct(item) => Some(&item.ident),
        Item::Trait(item) => Some(&item.ident),
        Item::TraitAlias(item) => Some(&item.ident),
        Item::Type(item) => Some(&item.ident),
        Item::Union(item) => Some(&item.ident),
        _ => None,
    }
}

impl Visit<'_> for Rows<'_> {
    fn visit_attribute(&mut self, _: &syn::Attribute) {}

    fn visit_expr(&mut self, expr: &Expr) {
        match expr {
            Expr::Call(call) => self.add_callee(&call.func),
            Expr::MethodCall(call) => self.add("call", &call.method),
            Expr::Struct(literal) => self.add_call(&literal.path),
            _ => {}
        }
        visit::visit_expr(self, expr);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        if call.path.is_ident("macro_rules") {
            return;
        }
        self.add_call(&call.path);
        if let Ok(arguments) = call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated)
        {
            for argument in &arguments {
                self.visit_expr(argument);
            }
        } else if let Ok(statements) = call.parse_body_with(Block::parse_within) {
            for statement in &statements {
                self.visit_stmt(statement);
            }
        }
    }

    fn visit_signature(&mut self, signature: &syn::Signature) {
        self.add("def", &signature.ident);
        visit::visit_signature(self, signature);
    }

    fn visit_item(&mut self, item: &Item) {
        let is_local = self.is_in_block && matches!(item, Item::Const(_) | Item::Static(_));
        if !is_local && let Some(name) = item_name(item) {
            self.add("def", name);
        }
        visit::visit_item(self, item);
    }

    fn visit_block(&mut self, block: &Block) {
        let was_in_block = std::mem::replace(&mut self.is_in_block, true);
        visit::visit_block(self, block);
        self.is_in_block = was_in_block;
    }

    fn visit_impl_item(&mut self, item: &ImplItem) {
        match item {
            ImplItem::Const(item) => self.add("def", &item.ident),
            ImplItem::Type(item) => self.add("def", &item.ident),
            _ => {}
        }
        visit::visit_impl_item(self, item);
    }

    fn visit_trait_item(&mut self, item: &TraitItem) {
        if let TraitItem::Const(item) = item {
            self.add("def", &item.ident);
        }
        visit::visit_trait_item(self, item);
    }

    fn visit_foreign_item(&mut self, item: &ForeignItem) {
        if let ForeignItem::Static(item) = item {
            self.add("def", &item.ident);
        }
        visit::visit_foreign_item(self, item);
    }

    fn visit_variant(&mut self, variant: &syn::Variant) {
        self.add("def", &variant.ident);
        visit::visit_variant(self, variant);
    }

    fn visit_field(&mut self, field: &syn::Field) {
        if let Some(name) = &field.ident {
            self.add("def", name);
        }
        visit::visit_field(self, field);
    }
}

fn main() -> std::io::Result<()> {
    let root = std::env::args().nth(1).expect("the root is the first argument");
    for file in std::io::stdin().lines() {
        let file = file?;
        let bytes = std::fs::read(Path::new(&root).join(&file))?;
        match syn::parse_file(&String::from_utf8_lossy(&bytes)) {
            Ok(syntax) => Rows { file: &file, is_in_block: false }.visit_file(&syntax),
            Err(error) => println!("{file}\t0\terror\t{error}"),
        }
    }
    Ok(())
}
