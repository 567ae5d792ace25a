//! What differs between the revisions of the protocol, besides what rmcp looks after.

use rmcp::model::ProtocolVersion;

/// Revisions are dates, and compare as their texts do.
#[derive(Debug, Clone)]
pub struct Revision(pub ProtocolVersion);

impl Revision {
    pub fn has_tool_annotations(&self) -> bool {
        self.0 >= ProtocolVersion::V_2025_03_26
    }

    pub fn has_completions_capability(&self) -> bool {
        self.0 >= ProtocolVersion::V_2025_03_26
    }

    pub fn has_progress_messages(&self) -> bool {
        self.0 >= ProtocolVersion::V_2025_03_26
    }

    pub fn has_batches(&self) -> bool {
        self.0 == ProtocolVersion::V_2025_03_26
    }

    pub fn has_structured_content(&self) -> bool {
        self.0 >= ProtocolVersion::V_2025_06_18
    }

    pub fn has_resource_links(&self) -> bool {
        self.0 >= ProtocolVersion::V_2025_06_18
    }

    /// Whether arguments that break a tool's schema give a result, and not a protocol error.
    pub fn reports_bad_arguments_as_results(&self) -> bool {
        self.0 >= ProtocolVersion::V_2025_11_25
    }

    /// Whether an error leaves out an id that cannot be read, where JSON-RPC has null.
    pub fn omits_unknown_ids(&self) -> bool {
        self.0 >= ProtocolVersion::V_2025_11_25
    }
}
