//! The test runners that are known.

use super::TestFile;
use crate::lang::Family;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Runner {
    Pytest,
    Unittest,
    Django,
    Jest,
    Vitest,
    Mocha,
    Node,
    Playwright,
    Cypress,
    /// The package's `test` script, for a runner that is not known. It cannot be narrowed.
    Npm,
    Go,
    Cargo,
    Maven,
    Gradle,
    Unknown,
}

impl Runner {
    pub const KNOWN: [Self; 14] = [
        Self::Pytest,
        Self::Unittest,
        Self::Django,
        Self::Jest,
        Self::Vitest,
        Self::Mocha,
        Self::Node,
        Self::Playwright,
        Self::Cypress,
        Self::Npm,
        Self::Go,
        Self::Cargo,
        Self::Maven,
        Self::Gradle,
    ];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Pytest => "pytest",
            Self::Unittest => "unittest",
            Self::Django => "django",
            Self::Jest => "jest",
            Self::Vitest => "vitest",
            Self::Mocha => "mocha",
            Self::Node => "node",
            Self::Playwright => "playwright",
            Self::Cypress => "cypress",
            Self::Npm => "npm",
            Self::Go => "go",
            Self::Cargo => "cargo",
            Self::Maven => "maven",
            Self::Gradle => "gradle",
            Self::Unknown => "",
        }
    }

    /// The command that takes a test's `id`.
    pub fn command_for_ids(self) -> &'static str {
        match self {
            Self::Pytest | Self::Unittest | Self::Django => "pytest",
            Self::Jest | Self::Vitest | Self::Mocha => self.as_str(),
            Self::Node => "node --test",
            Self::Playwright => "playwright test",
            Self::Cypress => "cypress run --spec",
            Self::Go => "go test",
            Self::Cargo => "cargo test",
            Self::Npm | Self::Maven | Self::Gradle | Self::Unknown => "",
        }
    }

    /// What makes it compile the tests and run none.
    pub(super) fn build_flag(self) -> Option<&'static str> {
        match self {
            Self::Go => Some("-run=^$"),
            Self::Cargo => Some("--no-run"),
            Self::Maven => Some("-DskipTests"),
            _ => None,
        }
    }

    /// pytest also runs the tests of unittest and Django.
    pub(super) fn takes(self, file: &TestFile) -> bool {
        self == file.runner || (self == Self::Pytest && file.family == Family::Python)
    }
}
