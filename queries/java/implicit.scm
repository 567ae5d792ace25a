; Method references, and the methods that loops, resources and conversions to text call.

(method_reference (identifier) .) @access.call
(method_reference . (_) @access.call "new")

((enhanced_for_statement value: (_) @object @implicit) (#set! calls "iterator") (#set! then "hasNext, next"))
([(resource value: (_) @object @implicit) (resource . [(identifier) (field_access)] @object @implicit .)]
 (#set! calls "close"))

; An object can only be added to a string.
([(binary_expression
    left: [(identifier) (this) (field_access) (method_invocation) (array_access)] @object @implicit
    operator: "+")
  (binary_expression
    operator: "+"
    right: [(identifier) (this) (field_access) (method_invocation) (array_access)] @object @implicit)
  (assignment_expression operator: "+=" right: (_) @object @implicit)]
 (#set! calls "toString"))
((method_invocation object: (_) @_object name: (_) @_method arguments: (_ . (_) @object @implicit .))
 (#any-of? @_object "String" "Objects" "System.out" "System.err")
 (#any-of? @_method "valueOf" "toString" "print" "println")
 (#set! calls "toString"))
((method_invocation
   object: (_) @_object
   name: (_) @_method
   arguments: (_ . (string_literal) @value @format.percent) @arguments)
 (#any-of? @_object "String" "System.out" "System.err")
 (#any-of? @_method "format" "printf"))
((method_invocation object: (string_literal) @value @format.percent name: (_) @_method arguments: (_) @arguments)
 (#eq? @_method "formatted"))
