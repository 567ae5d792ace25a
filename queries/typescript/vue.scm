; What typings add to every component of Vue, and the types of props.

((module
   name: (string)
   body: (statement_block
     [(interface_declaration name: (_) @_interface body: (_ [(property_signature) (method_signature)] @def))
      (export_statement
        (interface_declaration name: (_) @_interface body: (_ [(property_signature) (method_signature)] @def)))]))
 (#any-of? @_interface "ComponentCustomProperties" "GlobalComponents" "NuxtApp" "Vue")
 (#set! registered))

; What unplugin-auto-import writes into `declare global`. The parser sees that as a block of either kind.
((statement_block
   (lexical_declaration (variable_declarator name: (identifier) type: (_) @_type !value) @def))
 (#match? @_type "^:\\s*\\(?typeof import\\(")
 (#set! registered))

; `book: { type: Object as PropType<Book> }`
((pair
   key: (property_identifier) @_key
   value: (object
     (pair
       key: (property_identifier)
       value: (object
         (pair
           key: (property_identifier) @_setting
           value: (as_expression
             [(function_type return_type: (_) @type) (generic_type type_arguments: (_ . (_) @type))] .)))) @def))
 (#eq? @_key "props")
 (#eq? @_setting "type"))
