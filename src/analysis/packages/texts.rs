//! The files that name libraries and sources without importing them: config, commands, styles and pages.

use rayon::prelude::*;
use serde_json::Value;

use super::Packages;
use crate::error::Result;
use crate::lang::is_listed;
use crate::source::path;

/// A larger file is data or a bundle, and wires nothing together.
const MAX_BYTES: u64 = 300_000;
const EXTENSIONS: &str = "toml cfg ini conf yaml yml xml properties env example sample sh bash ps1 bat cmd mk \
    service tf nix prisma css scss sass less styl pcss html htm mdx jinja jinja2 j2 njk twig hbs handlebars \
    liquid erb ejs pug haml slim tmpl tpl gohtml cshtml razor jsp mako coffee marko pyx gradle";
/// Files of commands, JSON that is no data, and config that is a program.
const NAMES: &str = "*Dockerfile* Containerfile Procfile* *akefile *ustfile Jenkinsfile crontab .* *config*.json \
    *rc.json *.jsonc *.json5 manifest.json project.json function.json *.config.* *.conf.* *.blade.php gulpfile.* \
    Gruntfile.* webpack.* gatsby-config.* knexfile.* noxfile.py setup.py";
const HIDDEN_FOLDERS: &str = ".github/workflows .circleci .husky .storybook .vitepress .config";
/// The reasons of the gaps whose imports the index may lack.
const UNREAD_CODE: [&str; 5] =
    ["unread language", "syntax error", "too large", "nested too deeply", "timed out"];
/// These let a page in Markdown import code.
const MARKDOWN_COMPILERS: &str = "vitepress vuepress @docusaurus/core mdsvex @slidev/cli";
/// These list libraries or paths, and use none.
const LISTS: &str = "*.lock* *-lock.* *shrinkwrap* *ignore .gitattributes CODEOWNERS *dependabot* *renovate* *knip* *cspell* \
    pnpm-workspace.yaml";
/// The fields of a `package.json` that only declare or describe.
const DECLARATIONS: &str = "name description keywords dependencies devDependencies peerDependencies \
    optionalDependencies peerDependenciesMeta dependenciesMeta overrides resolutions pnpm repository \
    homepage bugs author license engines files workspaces main module types typings exports source";

pub struct Text {
    pub file: String,
    pub content: String,
}

/// What may be the name of a library or a path, in any syntax. Lines of comment have none.
pub fn tokens(text: &str) -> impl Iterator<Item = &str> {
    let is_comment =
        |line: &str| line.starts_with("//") || (line.starts_with('#') && !line.starts_with("#!"));
    let lines = text.lines().filter(move |line| !is_comment(line.trim_start()));
    let is_apart = |sign: char| !sign.is_alphanumeric() && !"@/._-*".contains(sign);
    lines.flat_map(move |line| line.split(is_apart)).filter(|token| token.len() > 1)
}

impl<'p> Packages<'p> {
    pub fn texts(&self) -> Result<&'p [Text]> {
        if let Some(texts) = self.texts.get() {
            return Ok(texts);
        }
        let hidden = self.hidden_files();
        let is_small = |file: &String| {
            self.root.path().join(file).metadata().is_ok_and(|it| it.len() <= MAX_BYTES)
        };
        let mut dependencies = self.all.iter().flat_map(|package| &package.dependencies);
        let has_pages = dependencies.any(|it| is_listed(MARKDOWN_COMPILERS, &it.name));
        let is_wanted = |file: &str| self.may_wire(file) || (has_pages && file.ends_with(".md"));
        let listed = self.files.par_iter().chain(&hidden);
        let mut files: Vec<String> =
            listed.filter(|file| is_wanted(file) && is_small(file)).cloned().collect();
        self.snapshot.scan("gap", &[], ["file", "reason"], |[file, reason]| {
            if UNREAD_CODE.contains(&reason.text()) {
                files.push(file.text().to_owned());
            }
        })?;
        files.sort_unstable();
        files.dedup();
        let read = |file: String| {
            self.cancel.check()?;
            Ok(Text { content: self.content(&file).unwrap_or_default(), file })
        };
        let texts = files.into_par_iter().map(read).collect::<Result<_>>()?;
        Ok(self.texts.get_or_init(|| texts))
    }

    /// Much config starts with a dot, and a walk lists only what git tracks of that.
    fn hidden_files(&self) -> Vec<String> {
        let mut files = Vec::new();
        for folder in self.by_folder.keys().copied().chain([""]) {
            files.extend(
                self.regular_files(folder).filter(|it| path::file_name(it).starts_with('.')),
            );
            for hidden in HIDDEN_FOLDERS.split_whitespace() {
                files.extend(self.regular_files(&path::child(folder, hidden)));
            }
        }
        files
    }

    fn regular_files(&self, folder: &str) -> impl Iterator<Item = String> {
        let entries = self.root.path().join(folder).read_dir().into_iter().flatten().flatten();
        let files = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_file()));
        files.map(move |entry| path::child(folder, &entry.file_name().to_string_lossy()))
    }

    fn may_wire(&self, file: &str) -> bool {
        let name = path::file_name(file);
        let extension = path::extension(file);
        let folder = path::folder(file);
        let is_hidden = || folder.split('/').any(|part| part.starts_with('.'));
        let is_wanted = EXTENSIONS.split_whitespace().any(|known| known == extension)
            || is_listed(NAMES, name)
            || (extension == "json" && self.by_folder.contains_key(folder))
            || (is_hidden() && extension != "md")
            || (extension.is_empty() && matches!(path::file_name(folder), "bin" | "scripts"));
        is_wanted && !is_listed(LISTS, name) && !self.root.holds_credentials(file)
    }

    fn content(&self, file: &str) -> Option<String> {
        let text = self.text(file);
        if file.ends_with(".md") {
            let imports = text.lines().filter(|line| line.trim_start().starts_with("import "));
            return Some(Vec::from_iter(imports).join("\n"));
        }
        if path::file_name(file) != "package.json" {
            return Some(self.without_declarations(file, &text));
        }
        let mut manifest: serde_json::Map<String, Value> = serde_json::from_str(&text).ok()?;
        manifest.retain(|field, _| !is_listed(DECLARATIONS, field));
        Some(Value::Object(manifest).to_string().replace("\\\"", " "))
    }

    fn without_declarations(&self, file: &str, text: &str) -> String {
        let packages = self.by_folder.get(path::folder(file)).into_iter().flatten();
        let declared = packages.flat_map(|package| &package.dependencies);
        let lines = Vec::from_iter(declared.filter(|it| it.file == file).map(|it| it.line));
        if lines.is_empty() {
            return text.to_owned();
        }
        let kept = (1..).zip(text.lines()).filter(|(number, _)| !lines.contains(number));
        Vec::from_iter(kept.map(|(_, line)| line)).join("\n")
    }
}
