; Imports of types, and TypeScript's forms of CommonJS.

([(import_statement "type") (export_statement "type" source: (_))] @import.group (#set! type_only))
([(import_specifier "type") @import (export_statement (export_clause (export_specifier "type") @import) source: (_))]
 (#set! type_only)
 (#set! inline))
; The grammar does not know this form, and is not shown its `type`.
((export_statement source: (_)) @import.group (#match? @import.group "^export\\s+type\\s*\\*") (#set! type_only))
((import_statement (import_clause . (named_imports) @_names .)) @import.file
 (#match? @_names "^\\{(\\s|//.*\\n)*\\}$")
 (#set! type_only)
 (#set! inline))

; The compiler drops these where they bring in no value that is used.
([(import_statement (import_clause)) (export_statement (export_clause) source: (_))] @import.group (#set! erasable))
; In these, a plain name is no use of a value.
([(type_query) (nested_type_identifier) (export_statement "type" (export_clause) !source) (export_specifier "type")]
   @import.group
 (#set! type_only))

((import_require_clause (identifier) @alias source: (_) @module) @import (#set! required) (#set! erasable))
((export_statement "=" (_) @value) @export (#set! name "export="))

; In a type, `import("m")` is the module and no promise of it.
(type_query (call_expression function: (import) arguments: (_) @value) @expr.same)
((member_expression
   object: (call_expression function: (import) arguments: (_) @value) @expr.same
   property: (_) @_name)
 (#not-any-of? @_name "then" "catch" "finally"))
([(type_query (call_expression function: (import) arguments: (_) @expr.import))
  (type_annotation (member_expression (call_expression function: (import) arguments: (_) @expr.import)))
  (type_alias_declaration (member_expression (call_expression function: (import) arguments: (_) @expr.import)))]
 (#set! type_only))
