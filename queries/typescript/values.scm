; What values are made of, and how they move.

(as_expression . (_) @value . (_)) @flow.same
