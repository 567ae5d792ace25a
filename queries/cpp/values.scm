; What values are made of, and how they move.

(field_initializer . (field_identifier) @pattern . (_ . (_) @value .)) @flow.store
