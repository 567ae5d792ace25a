; `import a.b` binds `a`, and `import a.b as c` binds the module itself.

((import_statement name: (dotted_name) @module @import) (#set! binds "^(\\w+)"))
(import_statement name: (aliased_import name: (_) @module alias: (_) @alias) @import)

(import_from_statement module_name: (_) @module name: (dotted_name) @name @import)
(import_from_statement module_name: (_) @module name: (aliased_import name: (_) @name alias: (_) @alias) @import)
(import_from_statement module_name: (_) @module (wildcard_import) @import.all)
(import_from_statement module_name: (_) @ignore)
(future_import_statement) @ignore

((if_statement condition: [(identifier) (attribute)] @_flag consequence: (_) @import.group)
 (#match? @_flag "(^|\\.)TYPE_CHECKING$")
 (#set! type_only))

((if_statement condition: (comparison_operator) @_test consequence: (_) @import.group)
 (#match? @_test "^__name__ *== *.__main__.$")
 (#set! deferred))

([(assignment left: (identifier) @_list right: (_ (string (string_content) @value) @export))
  (augmented_assignment left: (identifier) @_list right: (_ (string (string_content) @value) @export))]
 (#eq? @_list "__all__")
 (#set! listed))

((assignment left: (identifier) @export @_list right: (_))
 (#eq? @_list "__all__")
 (#set! listed))

; A list that is computed, or changed by a call, may have more names than are written.
([(assignment left: (identifier) @export @_list right: [(identifier) @_item (_ (_) @_item)])
  (augmented_assignment left: (identifier) @export @_list right: [(identifier) @_item (_ (_) @_item)])]
 (#eq? @_list "__all__")
 (#not-match? @_item "^[\"']\\w+[\"']$")
 (#set! listed)
 (#set! partial))

([(attribute object: (identifier) @export @_list)
  (subscript value: (identifier) @export @_list)
  (argument_list (identifier) @export @_list)]
 (#eq? @_list "__all__")
 (#set! listed)
 (#set! partial))
