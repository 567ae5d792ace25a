; `src/extract/component` finds the code in the file. Each piece is read with the queries of TypeScript.

; Whatever object the script exports is the component's options.
((export_statement
   value: [(object) @expr.object
           (_ . (object) @expr.object)
           (call_expression arguments: (arguments . (object) @expr.object))])
 (#set! component))
