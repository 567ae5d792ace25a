; `src/extract/component` finds the code in the file. Each piece is read with the queries of TypeScript.

; Whatever object the script exports is the component's options.
((export_statement
   value: [(object) @expr.object
           (_ . (object) @expr.object)
           (call_expression arguments: (arguments . (object) @expr.object))])
 (#set! component))

; A method that is wrapped in one of these keeps its `this`, and has no other name.
((pair
   key: (property_identifier) @name
   value: (call_expression
     function: [(identifier) @_wrapper (member_expression property: (_) @_wrapper)]
     arguments: (arguments . (function_expression body: (_) @body) @value))) @def.method
 (#any-of? @_wrapper "debounce" "throttle")
 (#set! member))
