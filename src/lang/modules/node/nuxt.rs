//! The files that Nuxt imports by itself, and the names that it gives to components.

use globset::{GlobBuilder, GlobMatcher};
use rustc_hash::FxHashMap;

use super::files;
use super::packages::Packages;
use super::script::{Context, ROOT, Script, Value};
use crate::lang::component::base_name;
use crate::lang::modules::{Reader, Tree};
use crate::source::path;

/// With one of these in `app`, that folder has the sources, as it has in Nuxt 4.
const SOURCE_FOLDERS: [&str; 5] = ["components", "composables", "layouts", "pages", "plugins"];
/// What may follow the name of a component's file, and is no part of the component's name.
const MODES: [&str; 4] = [".island", ".global", ".client", ".server"];

/// What a file offers to the files that do not import it.
#[derive(Default)]
pub struct Offer {
    /// The [`tag_key`] of the component that it is.
    pub tag: Option<String>,
    pub has_exports: bool,
}

/// What is the same in all spellings of a tag.
pub fn tag_key(name: &str) -> String {
    name.chars().filter(|sign| sign.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// An application, or a layer of one.
#[derive(Default)]
struct App {
    is_nuxt_2: bool,
    /// The innermost first.
    components: Vec<ComponentFolder>,
    imports: Vec<GlobMatcher>,
    /// The folders of the layers that it extends.
    layers: Vec<String>,
    /// The applications whose files it sees, starting with itself. Each overrides those after it.
    sees: Vec<String>,
}

struct ComponentFolder {
    folder: String,
    prefix: String,
    has_path_prefix: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Side {
    Browser,
    Server,
    Shared,
}

/// By the folder of their config.
#[derive(Default)]
pub struct Apps(FxHashMap<String, App>);

impl Apps {
    pub fn new<'a>(tree: &Tree<'a>, packages: &Packages<'a>, reader: &Reader) -> Self {
        let mut apps = Self::default();
        let is_script = |file: &&&str| files::is_javascript(file) || files::is_typescript(file);
        for &file in tree.paths.iter().filter(is_script) {
            if path::stem(file) == "nuxt.config" {
                let folder = path::folder(file);
                let read = |script: &Script| Config { tree, packages, file, script }.app();
                let app = Context::new(tree, reader, folder).with_script(file, read);
                apps.0.insert(folder.to_owned(), app.unwrap_or_default());
            }
        }
        apps.join_layers();
        apps
    }

    /// A layer is built with the applications that extend it, and sees all that they do.
    fn join_layers(&mut self) {
        let mut folders = Vec::from_iter(self.0.keys().cloned());
        folders.sort_unstable();
        for folder in &folders {
            let parent = path::folder(folder);
            if path::file_name(parent) == "layers"
                && let Some(app) = self.0.get_mut(path::folder(parent))
            {
                app.layers.push(folder.clone());
            }
        }
        let stacks = Vec::from_iter(folders.iter().map(|folder| self.stack(folder)));
        for (folder, own) in folders.iter().zip(&stacks) {
            let mut sees = own.clone();
            for other in stacks.iter().filter(|stack| stack.contains(folder)).flatten() {
                if !sees.contains(other) {
                    sees.push(other.clone());
                }
            }
            self.0.entry(folder.clone()).or_default().sees = sees;
        }
    }

    /// An application, and the layers below it.
    fn stack(&self, folder: &str) -> Vec<String> {
        let mut stack = vec![folder.to_owned()];
        let mut next = 0;
        while let Some(current) = stack.get(next) {
            for layer in self.0.get(current).into_iter().flat_map(|app| &app.layers) {
                if !stack.contains(layer) {
                    stack.push(layer.clone());
                }
            }
            next += 1;
        }
        stack
    }

    fn around<'s>(&'s self, file: &'s str) -> Option<(&'s str, &'s App)> {
        path::ancestors(file).find_map(|folder| Some((folder, self.0.get(folder)?)))
    }

    pub fn offer(&self, file: &str) -> Offer {
        let Some((_, app)) = self.around(file).filter(|_| !path::is_test(file)) else {
            return Offer::default();
        };
        let is_component = path::extension(file) == "vue";
        let folder = app.components.iter().find(|it| path::is_within(file, &it.folder));
        let folder = folder.filter(|_| !files::is_typings(file));
        Offer {
            tag: folder.map(|folder| folder.tag(file, app.is_nuxt_2)),
            has_exports: !is_component && app.imports.iter().any(|glob| glob.is_match(file)),
        }
    }

    /// Of the files that offer one name, the one at the least distance is meant. There is none if
    /// `from` does not see `to`.
    pub fn distance(&self, from: &str, to: &str) -> Option<usize> {
        let (home, app) = self.around(from)?;
        let (other, _) = self.around(to)?;
        let side = side_of(other, to);
        let distance = app.sees.iter().position(|seen| seen == other)?;
        (side == Side::Shared || side == side_of(home, from)).then_some(distance)
    }
}

fn side_of(app: &str, file: &str) -> Side {
    let within = file[app.len()..].trim_start_matches('/');
    match within.strip_prefix("src/").unwrap_or(within).split('/').next() {
        Some("server") => Side::Server,
        Some("shared") => Side::Shared,
        _ => Side::Browser,
    }
}

impl ComponentFolder {
    /// The folders down to a file start its name, but for what the file's own name repeats.
    fn tag(&self, file: &str, is_nuxt_2: bool) -> String {
        let mut prefix = words(&self.prefix);
        let mut name = MODES.iter().fold(path::stem(file), |it, mode| it.trim_end_matches(mode));
        if self.has_path_prefix {
            let folders = path::folder(file)[self.folder.len()..].split('/');
            prefix.extend(folders.filter(|folder| !folder.starts_with('(')).flat_map(words));
        }
        if name.eq_ignore_ascii_case("index") {
            name = if self.has_path_prefix { "" } else { base_name(file) };
        }
        let own = words(name);
        let is_repeated = |&start: &usize| match is_nuxt_2 {
            true => own.first() == prefix.get(start),
            false => own.starts_with(&prefix[start..]),
        };
        let kept = (0..prefix.len()).find(is_repeated).unwrap_or(prefix.len());
        [&prefix[..kept], &own].concat().concat()
    }
}

/// The words of a name in any case, in lower case. `HTMLView` has two.
fn words(name: &str) -> Vec<String> {
    let mut words = Vec::new();
    for part in name.split(|sign: char| !sign.is_alphanumeric()).filter(|part| !part.is_empty()) {
        let letters = Vec::from_iter(part.chars());
        let mut word = String::new();
        for (position, letter) in letters.iter().enumerate() {
            let starts_word = position > 0
                && letter.is_uppercase()
                && (!letters[position - 1].is_uppercase()
                    || letters.get(position + 1).is_some_and(|next| next.is_lowercase()));
            if starts_word {
                words.push(std::mem::take(&mut word));
            }
            word.extend(letter.to_lowercase());
        }
        words.push(word);
    }
    words
}

struct Config<'s, 'a, 'c> {
    tree: &'s Tree<'a>,
    packages: &'s Packages<'a>,
    file: &'s str,
    script: &'s Script<'s, 'c>,
}

impl Config<'_, '_, '_> {
    fn app(&self) -> App {
        let sources = self.sources();
        let is_nuxt_2 = self.is_nuxt_2();
        let mut components = self.component_folders(&sources, is_nuxt_2);
        components.sort_by_key(|it| std::cmp::Reverse(it.folder.len()));
        let imports = if is_nuxt_2 { Vec::new() } else { self.imports(&sources) };
        App { is_nuxt_2, components, imports, layers: self.layers(), sees: Vec::new() }
    }

    fn folder(&self) -> &str {
        path::folder(self.file)
    }

    /// The values of a key within the key `parent`, or at the top if that is empty.
    fn settings(&self, parent: &str, key: &str) -> Vec<Value> {
        let settings = self.script.settings(key).into_iter();
        settings.filter(|setting| setting.parent == parent).map(|setting| setting.value).collect()
    }

    fn texts(&self, parent: &str, key: &str) -> Vec<String> {
        let settings = self.settings(parent, key);
        settings.iter().flat_map(Value::texts).map(str::to_owned).collect()
    }

    /// Nuxt Bridge gives Nuxt 2 the ways of Nuxt 3.
    fn is_nuxt_2(&self) -> bool {
        let Some(package) = self.packages.around(self.file) else { return false };
        let manifest = self.packages.manifest(package);
        let version = |name: &str| {
            manifest["dependencies"][name].as_str().or(manifest["devDependencies"][name].as_str())
        };
        let is_2 = |range: &str| range.trim_start_matches(['^', '~', '=', '>']).starts_with("2.");
        version("nuxt").is_some_and(is_2) && version("@nuxt/bridge").is_none()
    }

    fn sources(&self) -> String {
        let folder = self.folder();
        if let Some(declared) = self.texts("", "srcDir").first() {
            return self.place(declared, folder).unwrap_or_else(|| folder.to_owned());
        }
        let app = path::child(folder, "app");
        let has_sources = SOURCE_FOLDERS.iter().any(|name| self.tree.folder(&app, name).is_some())
            || self.tree.file(&app, "app.vue").is_some();
        if has_sources { app } else { folder.to_owned() }
    }

    /// The path from the root that a config writes, which may start with an alias.
    fn place(&self, written: &str, sources: &str) -> Option<String> {
        if let Some(absolute) = written.strip_prefix(ROOT) {
            return path::join("", absolute);
        }
        match written.split_once('/') {
            Some(("~~" | "@@", rest)) => path::join(self.folder(), rest),
            Some(("~" | "@", rest)) => path::join(sources, rest),
            _ => path::join(sources, written),
        }
    }

    fn component_folders(&self, sources: &str, is_nuxt_2: bool) -> Vec<ComponentFolder> {
        let setting = self.settings("", "components").pop();
        let listed = match &setting {
            None if is_nuxt_2 => return Vec::new(),
            Some(Value::Truth(false)) => return Vec::new(),
            Some(object @ Value::Object(_)) if object.get("path").text().is_none() => {
                object.get("dirs")
            }
            Some(other) => other,
            None => &Value::Unknown,
        };
        let has_content = self.packages.is_dependency(self.file, "@nuxt/content");
        let usual = ["components", "components/global", "components/islands"];
        let usual = usual.into_iter().chain(has_content.then_some("components/content"));
        let usual = Vec::from_iter(usual.map(|folder| Value::Text(folder.to_owned())));
        let entries = match listed {
            Value::List(entries) => &entries[..],
            Value::Text(_) | Value::Object(_) => std::slice::from_ref(listed),
            _ => &usual[..],
        };
        let folder = |entry: &Value| {
            Some(ComponentFolder {
                folder: self.place(entry.text().or(entry.get("path").text())?, sources)?,
                prefix: entry.get("prefix").text().unwrap_or_default().to_owned(),
                has_path_prefix: !matches!(entry.get("pathPrefix"), Value::Truth(false)),
            })
        };
        entries.iter().filter_map(folder).collect()
    }

    fn imports(&self, sources: &str) -> Vec<GlobMatcher> {
        let usual = ["composables", "utils", "~~/shared/utils", "~~/shared/types"];
        let on_server = ["~~/server/utils/**", "server/utils/**"];
        let mut written = Vec::from_iter(usual.into_iter().chain(on_server).map(str::to_owned));
        written.extend(self.texts("imports", "dirs"));
        let stores = self.texts("pinia", "storesDirs");
        if stores.is_empty() && self.packages.is_dependency(self.file, "@pinia/nuxt") {
            written.push("stores".to_owned());
        }
        // Versions of Pinia's module differ in the folder that these start from.
        written.extend(stores.iter().map(|folder| format!("~~/{folder}")));
        written.extend(stores);
        let mut globs = Vec::new();
        for place in written.iter().filter_map(|folder| self.place(folder, sources)) {
            let (own, rest) = place.split_at(self.folder().len().min(place.len()));
            let own = globset::escape(own);
            let patterns = ["", "/*", "/*/index.*"].map(|files| format!("{own}{rest}{files}"));
            let compile = |it: &String| GlobBuilder::new(it).literal_separator(true).build().ok();
            globs.extend(patterns.iter().filter_map(compile).map(|glob| glob.compile_matcher()));
        }
        globs
    }

    fn layers(&self) -> Vec<String> {
        let layer = |written: &String| match self.packages.find(self.file, written) {
            Some(package) => Some(package.to_owned()),
            None => self.place(written, self.folder()),
        };
        self.texts("", "extends").iter().filter_map(layer).collect()
    }
}
