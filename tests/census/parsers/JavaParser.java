// The calls and definitions in Java files, from javac's syntax tree.

import com.sun.source.tree.*;
import com.sun.source.util.JavacTask;
import com.sun.source.util.TreePathScanner;
import com.sun.tools.javac.tree.JCTree;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaFileObject;
import javax.tools.ToolProvider;

public class JavaParser extends TreePathScanner<Void, Void> {
    final String file;
    final CompilationUnitTree unit;
    final String text;

    JavaParser(String file, CompilationUnitTree unit) throws IOException {
        this.file = file;
        this.unit = unit;
        this.text = unit.getSourceFile().getCharContent(true).toString();
    }

    public static void main(String[] arguments) throws IOException {
        var compiler = ToolProvider.getSystemJavaCompiler();
        var files = compiler.getStandardFileManager(null, null, StandardCharsets.UTF_8);
        var options = List.of("--enable-preview", "--source", "" + Runtime.version().feature(), "-proc:none");
        var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String file : input.lines().toList()) {
            var problems = new DiagnosticCollector<JavaFileObject>();
            var source = files.getJavaFileObjects(Path.of(arguments[0], file));
            var task = (JavacTask) compiler.getTask(null, files, problems, options, null, source);
            var unit = task.parse().iterator().next();
            var error = problems.getDiagnostics().stream().filter(d -> d.getKind() == Diagnostic.Kind.ERROR).findFirst();
            if (error.isPresent()) {
                System.out.println(file + "\t0\terror\tline " + error.get().getLineNumber() + ": " + error.get().getCode());
            } else {
                new JavaParser(file, unit).scan(unit, null);
            }
        }
    }

    /** Prints the first `name` from the node's position on, which javac puts at or just before the name. */
    void print(String kind, Tree node, CharSequence name) {
        var word = Pattern.compile("(?<![\\w$@])" + Pattern.quote(name.toString()) + "(?![\\w$])").matcher(text);
        int from = ((JCTree) node).pos;
        int at = word.find(from) ? word.start() : from;
        System.out.println(file + "\t" + unit.getLineMap().getLineNumber(at) + "\t" + kind + "\t" + name);
    }

    void printCall(Tree callee) {
        switch (callee) {
            case IdentifierTree name -> print("call", name, name.getName());
            case MemberSelectTree member -> print("call", member, member.getIdentifier());
            case ParameterizedTypeTree generic -> printCall(generic.getType());
            case AnnotatedTypeTree annotated -> printCall(annotated.getUnderlyingType());
            default -> throw new IllegalStateException(file + ": a call of " + callee.getKind());
        }
    }

    Tree parent() {
        return getCurrentPath().getParentPath().getLeaf();
    }

    @Override
    public Void visitMethodInvocation(MethodInvocationTree call, Void unused) {
        printCall(call.getMethodSelect());
        return super.visitMethodInvocation(call, null);
    }

    @Override
    public Void visitNewClass(NewClassTree call, Void unused) {
        // javac makes up a `new` for each constant of an enum.
        boolean isWritten = text.startsWith("new", ((JCTree) call).pos);
        if (isWritten) {
            printCall(call.getIdentifier());
        }
        return super.visitNewClass(call, null);
    }

    @Override
    public Void visitClass(ClassTree type, Void unused) {
        if (!type.getSimpleName().isEmpty()) {
            print("def", type, type.getSimpleName());
        }
        return super.visitClass(type, null);
    }

    @Override
    public Void visitMethod(MethodTree method, Void unused) {
        boolean isConstructor = method.getName().contentEquals("<init>");
        print("def", method, isConstructor ? ((ClassTree) parent()).getSimpleName() : method.getName());
        return super.visitMethod(method, null);
    }

    @Override
    public Void visitVariable(VariableTree variable, Void unused) {
        boolean isField = parent() instanceof ClassTree type && !type.getSimpleName().isEmpty();
        if (isField || parent() instanceof CompilationUnitTree) {
            print("def", variable, variable.getName());
        }
        return super.visitVariable(variable, null);
    }
}
