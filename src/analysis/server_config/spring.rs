//! The settings in the `application` files of Spring Boot and Quarkus that hold a path.
//!
//! The others are left out, since they may be passwords.

use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashMap;

use super::yaml;

static FILE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?:^|/)resources/(?:config/)?(?:application|bootstrap)(?:-([^/]+))?\.(?:properties|ya?ml)$")
        .expect("it is a valid regex")
});
/// Maven puts a property in place of `@name@`, which is no valid YAML until then.
static MAVEN_PROPERTY: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"@([\w.-]+)@").expect("it is a valid regex"));
/// These make the rest of their document hold for some profiles only.
const PROFILE_KEYS: [&str; 2] = ["spring.config.activate.onprofile", "spring.profiles"];

pub struct Setting {
    /// In lower case and without `-` and `_`, since Spring takes all those spellings for one.
    pub key: String,
    pub value: String,
    pub line: usize,
    /// It is empty if the setting holds for all.
    pub profile: String,
    document: usize,
}

impl Setting {
    fn new(key: &str, value: &str, line: usize, document: usize) -> Self {
        let key = key.to_ascii_lowercase().replace(['-', '_'], "");
        Self { key, value: value.to_owned(), line, profile: String::new(), document }
    }
}

/// The profile that a file of settings has by its name. There is nothing for any other file.
pub fn profile_of(file: &str) -> Option<&str> {
    Some(FILE.captures(file)?.get(1).map_or("", |profile| profile.as_str()))
}

pub fn path_settings(file: &str, text: &str) -> Vec<Setting> {
    let text = MAVEN_PROPERTY.replace_all(text, "$${$1}");
    let mut all = if file.ends_with(".properties") { of_properties(&text) } else { of_yaml(&text) };
    let conditions = all.iter().filter(|it| PROFILE_KEYS.contains(&&*it.key));
    let profiles = FxHashMap::from_iter(conditions.map(|it| (it.document, it.value.clone())));
    all.retain(|setting| setting.key.ends_with("path"));
    for setting in &mut all {
        let own = profiles.get(&setting.document).map(String::as_str);
        own.or(profile_of(file)).unwrap_or_default().clone_into(&mut setting.profile);
    }
    all
}

fn of_yaml(text: &str) -> Vec<Setting> {
    let mut settings = Vec::new();
    yaml::for_each_scalar(text, |it| {
        settings.push(Setting::new(&it.keys.join("."), it.value, it.line, it.document));
    });
    settings
}

fn of_properties(text: &str) -> Vec<Setting> {
    let mut settings = Vec::new();
    let mut document = 0;
    for (number, line) in (1..).zip(text.lines().map(str::trim)) {
        if matches!(line, "#---" | "!---") {
            document += 1;
        } else if !line.starts_with(['#', '!'])
            && let Some((key, value)) = line.split_once(['=', ':'])
        {
            settings.push(Setting::new(key.trim(), value.trim(), number, document));
        }
    }
    settings
}
