; What may name code without being read as a name.

(string_literal) @text.string
(ERROR) @text.tokens

((method_invocation object: (_) @object name: (_) @_method arguments: (_ . (_)? @value)) @lookup.member
 (#any-of? @_method "getMethod" "getMethods" "getDeclaredMethod" "getDeclaredMethods"))
((method_invocation name: (_) @_method arguments: (_ . (_) @value)) @lookup.module
 (#any-of? @_method "forName" "loadClass"))
((method_invocation object: (_) @_loader) @lookup.subclass (#eq? @_loader "ServiceLoader"))
