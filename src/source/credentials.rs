//! Tells by its path whether a file is one in which people and tools keep credentials.

/// A word of these in a name says that the file holds placeholders, as in `.env.example`.
const PLACEHOLDER_WORDS: &[&str] =
    &["example", "examples", "sample", "template", "tmpl", "tpl", "dist", "schema"];

/// What editors and people add to the name of a copy.
const BACKUP_SUFFIXES: &[&str] = &["~", ".bak", ".backup", ".old", ".orig", ".save", ".swp"];

/// The extensions of data, as against code: `secrets.yaml` holds secrets and `secrets.ts` reads them.
const DATA_EXTENSIONS: &[&str] =
    &["cfg", "conf", "csv", "db", "ini", "json", "properties", "toml", "txt", "xml", "yaml", "yml"];

const EXTENSIONS: &[&str] = &[
    "jks",
    "kdbx",
    "key",
    "keystore",
    "keytab",
    "kubeconfig",
    "p12",
    "p8",
    "pem",
    "pfx",
    "pk8",
    "ppk",
    "publishsettings",
    "tfstate",
    "tfvars",
];

/// Files that are known by how their path ends.
const FILES: &[&str] = &[
    ".authinfo",
    ".aws/config",
    ".azure/accesstokens.json",
    ".azure/msal_token_cache.json",
    ".azure/service_principal_entries.json",
    ".boto",
    ".bundle/config",
    ".composer/auth.json",
    ".config/composer/auth.json",
    ".config/containers/auth.json",
    ".config/doctl/config.yaml",
    ".config/gh/hosts.yml",
    ".config/hub",
    ".databrickscfg",
    ".docker/config.json",
    ".dockercfg",
    ".dockerconfigjson",
    ".git-credentials",
    ".gradle/gradle.properties",
    ".htpasswd",
    ".kube/config",
    ".m2/settings-security.xml",
    ".m2/settings.xml",
    ".my.cnf",
    ".netrc",
    ".npmrc",
    ".oci/config",
    ".pgpass",
    ".pypirc",
    ".s3cfg",
    ".secret",
    ".sentryclirc",
    ".terraformrc",
    ".vault-token",
    ".yarnrc",
    ".yarnrc.yml",
    "_netrc",
    "credentials.tfrc.json",
    "huggingface/token",
    "key.properties",
    "keystore.properties",
    "local.settings.json",
    "nuget.config",
    "pip.conf",
    "pip.ini",
    "pypoetry/auth.toml",
    "rclone.conf",
    "terraform.rc",
];

/// Folders that hold little else.
const FOLDERS: &[&str] =
    &[".aws/cli", ".aws/sso", ".config/gcloud", ".envs", ".gnupg", ".secrets", ".ssh"];

/// Workflows, translations and Helm's templates, among which `secrets.yaml` is an ordinary name.
const FOLDERS_WITHOUT_VALUES: &[&str] =
    &[".github", "i18n", "lang", "locale", "locales", "templates", "translations"];

const SSH_KEY_TYPES: &[&str] = &["rsa", "dsa", "ecdsa", "ed25519"];

/// Whether the file at this path, relative to the root, is by its name a file of credentials:
/// `.env` and its kin, a private key, or what a cloud's or a registry's client logs in with.
pub fn is_credential(path: &str) -> bool {
    // Many file systems ignore case, so `.ENV` may open `.env`.
    let path = format!("/{}", path.to_ascii_lowercase());
    let path = without_backup_suffix(&path);
    let name = path.rsplit('/').next().unwrap_or(path);
    if is_public(name) {
        return false;
    }
    let (stem, extension) = split_extension(name);
    is_environment(name)
        || EXTENSIONS.contains(&extension)
        || (extension.is_empty() && is_ssh_key(stem))
        || (is_named_for_secrets(stem, extension) && !is_about_secrets(path))
        || is_login_of_a_client(path)
}

fn is_login_of_a_client(path: &str) -> bool {
    let ends_with = |file: &&str| path.strip_suffix(file).is_some_and(|rest| rest.ends_with('/'));
    // A remote's address may hold a token, and CI puts one in a header there. Submodules have one each.
    let is_git_config = has_folder(path, ".git") && ends_with(&"config");
    // Further down, the name is mostly that of a page's translations.
    let is_composers = path == "/auth.json";
    is_git_config
        || is_composers
        || FILES.iter().any(ends_with)
        || FOLDERS.iter().any(|folder| has_folder(path, folder))
}

/// Whether a file that is named for secrets only speaks of them.
fn is_about_secrets(path: &str) -> bool {
    FOLDERS_WITHOUT_VALUES.iter().any(|folder| has_folder(path, folder))
}

fn without_backup_suffix(path: &str) -> &str {
    BACKUP_SUFFIXES.iter().find_map(|suffix| path.strip_suffix(suffix)).unwrap_or(path)
}

/// A leading dot hides a file and starts no extension.
fn split_extension(name: &str) -> (&str, &str) {
    match name.rsplit_once('.') {
        Some((stem, extension)) if !stem.is_empty() => (stem, extension),
        _ => (name, ""),
    }
}

fn has_folder(path: &str, folder: &str) -> bool {
    path.match_indices(folder)
        .any(|(at, _)| path[..at].ends_with('/') && path[at + folder.len()..].starts_with('/'))
}

fn is_public(name: &str) -> bool {
    // `example.com.key` is a real key, so the word must stand at the end or next to `env`.
    let words: Vec<&str> = name.split(['.', '-', '_']).collect();
    let is_placeholder = |word: &&str| PLACEHOLDER_WORDS.contains(word);
    let (_, extension) = split_extension(name);
    let candidates =
        if EXTENSIONS.contains(&extension) { &[] } else { &words[words.len().saturating_sub(2)..] };
    candidates.iter().any(is_placeholder)
        || [".pub", ".md", ".d.ts"].iter().any(|suffix| name.ends_with(suffix))
}

/// `.env`, `.env.local`, `.env-prod`, `prod.env`, and the like of direnv, Wrangler, Flask, R and Cypress.
fn is_environment(name: &str) -> bool {
    let is_variant_of = |base: &str| {
        name.strip_prefix(base)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '-', '_']))
    };
    let stage =
        name.rsplit_once("env.").filter(|(start, _)| start.is_empty() || start.ends_with('.'));
    [".env", ".envrc", ".dev.vars", ".flaskenv", ".renviron"].into_iter().any(is_variant_of)
        || name.ends_with(".env")
        || name.ends_with(".env.json")
        || stage.is_some_and(|(_, stage)| {
            ["local", "dev", "development", "staging", "prod", "production"].contains(&stage)
        })
}

/// `id_rsa`, `id_ed25519_work`, `deploy_rsa` and `ssh_host_ecdsa_key`.
fn is_ssh_key(name: &str) -> bool {
    let words: Vec<&str> = name.split(['_', '-']).collect();
    match words[..] {
        ["id", kind, ..] | ["ssh", "host", kind, "key"] => SSH_KEY_TYPES.contains(&kind),
        [_, .., kind] => SSH_KEY_TYPES.contains(&kind),
        _ => false,
    }
}

fn is_named_for_secrets(stem: &str, extension: &str) -> bool {
    if !extension.is_empty() && !DATA_EXTENSIONS.contains(&extension) {
        return false;
    }
    let words: Vec<&str> = stem.split(['.', '-', '_']).filter(|word| !word.is_empty()).collect();
    let joined = words.concat();
    // Google's keys are JSON, while `serviceaccount.yaml` is a Kubernetes manifest.
    let is_google_key = extension == "json"
        && ["serviceaccount", "clientsecret", "firebaseadminsdk"]
            .iter()
            .any(|mark| joined.contains(mark));
    // Without an extension, `rotate-secrets` is more likely a script.
    let last = if extension.is_empty() { joined.as_str() } else { words.last().unwrap_or(&"") };
    is_google_key
        || ["credentials", "secrets", "kubeconfig", "accesskeys"].contains(&last)
        || (!extension.is_empty() && words.first() == Some(&"secrets"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn credentials_are_told_by_their_paths() {
        let paths = ".env api/.env.local .ENV .env.production.local .env-prod .env_old .env~ .envrc
            prod.env deploy/app.env.bak env.local app.env.production .dev.vars .env.test
            .envs/.production/.django id_rsa keys/id_ed25519_work id_ecdsa_sk id_rsa.old deploy_rsa
            ssh_host_rsa_key tls/server.key example.com.key example.key cert.pem store.p12 a.jks
            .ssh/work .aws/credentials home/.aws/config .aws/sso/cache/1.json credentials.json
            .cargo/credentials.toml .gem/credentials application_default_credentials.json
            client_secret_12.apps.googleusercontent.com.json serviceAccountKey.json
            gcp/service-account.json .config/gcloud/access_tokens.db .kube/config kubeconfig
            prod.kubeconfig .docker/config.json .npmrc web/.npmrc .pypirc .netrc .git-credentials
            .git/config .m2/settings.xml terraform.tfstate terraform.tfstate.backup .secrets
            config/secrets.yml .streamlit/secrets.toml secrets.prod.yaml dev_accessKeys.csv
            auth.json .yarnrc.yml NuGet.Config prod.auto.tfvars .flaskenv cypress.env.json
            .git/modules/lib/config android/key.properties local.settings.json data/.secret";
        for path in paths.split_whitespace() {
            assert!(is_credential(path), "{path}");
        }
    }

    #[test]
    fn code_placeholders_and_public_files_are_none() {
        let paths =
            ".env.example .env.local.example .env.sample .env.template .env.dist example.env
            .env-example .env.example.local credentials.example.json .npmrc.template env.py env.d.ts
            .env.d.ts src/env.ts app.env.ts .env/lib/site.py environment.yml .envoy.yaml
            credentials.py secrets.ts Credentials.java credentials/store.go secrets/mod.rs
            credentials.md id_rsa.pub .ssh/id_rsa.pub id_rsa.go test_rsa.py key.rs keys.json rsa
            config.json docker/config.json settings.xml locales/en/auth.json bin/rotate-secrets
            k8s/serviceaccount.yaml .github/workflows/secrets.yml my.git/config package.json
            chart/templates/secrets.yaml src/locales/en/credentials.json";
        for path in paths.split_whitespace() {
            assert!(!is_credential(path), "{path}");
        }
    }
}
