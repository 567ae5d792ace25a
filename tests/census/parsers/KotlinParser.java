// The calls and definitions in Kotlin files, from the Kotlin compiler's syntax tree (PSI).

import com.intellij.openapi.util.Disposer;
import com.intellij.openapi.util.text.StringUtil;
import com.intellij.psi.PsiElement;
import com.intellij.psi.PsiErrorElement;
import com.intellij.psi.SyntaxTraverser;
import com.intellij.psi.util.PsiTreeUtil;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jetbrains.kotlin.cli.jvm.compiler.EnvironmentConfigFiles;
import org.jetbrains.kotlin.cli.jvm.compiler.KotlinCoreEnvironment;
import org.jetbrains.kotlin.config.CompilerConfiguration;
import org.jetbrains.kotlin.lexer.KtTokens;
import org.jetbrains.kotlin.psi.*;

public class KotlinParser {
    public static void main(String[] arguments) throws IOException {
        var environment = KotlinCoreEnvironment.createForProduction(
                Disposer.newDisposable(), new CompilerConfiguration(), EnvironmentConfigFiles.JVM_CONFIG_FILES);
        var factory = new KtPsiFactory(environment.getProject(), false);
        var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String file : input.lines().toList()) {
            Path path = Path.of(arguments[0], file);
            String text = new String(Files.readAllBytes(path), StandardCharsets.UTF_8);
            text = text.replace("\r\n", "\n").replace("\uFEFF", "");
            report(file, text, factory.createFile(path.getFileName().toString(), text));
        }
        // The compiler leaves threads running.
        System.exit(0);
    }

    static void report(String file, String text, KtFile tree) {
        var error = PsiTreeUtil.findChildOfType(tree, PsiErrorElement.class);
        if (error != null) {
            System.out.println(file + "\t0\terror\tline " + line(text, error) + ": " + error.getErrorDescription());
            return;
        }
        for (PsiElement node : SyntaxTraverser.psiTraverser(tree)) {
            print(file, text, "call", calledName(node));
            print(file, text, "def", definedName(node));
        }
    }

    static PsiElement calledName(PsiElement node) {
        return switch (node) {
            // `List<T>` in `List<T>::size` is a call expression too.
            case KtCallExpression call when call.getValueArgumentList() == null && call.getLambdaArguments().isEmpty() ->
                null;
            case KtCallExpression call when call.getCalleeExpression() instanceof KtNameReferenceExpression name -> name;
            case KtBinaryExpression infix when infix.getOperationToken() == KtTokens.IDENTIFIER ->
                infix.getOperationReference();
            case KtSuperTypeCallEntry base -> base.getCalleeExpression().getConstructorReferenceExpression();
            case KtConstructorDelegationCall call when !call.isImplicit() -> call.getCalleeExpression();
            default -> null;
        };
    }

    static PsiElement definedName(PsiElement node) {
        return switch (node) {
            case KtClassOrObject type -> type.getNameIdentifier();
            case KtNamedFunction function -> function.getNameIdentifier();
            case KtTypeAlias alias -> alias.getNameIdentifier();
            case KtProperty property when !property.isLocal() && !isInObjectLiteral(property) -> property.getNameIdentifier();
            case KtParameter parameter when parameter.hasValOrVar() -> parameter.getNameIdentifier();
            case KtSecondaryConstructor constructor -> constructor.getConstructorKeyword();
            default -> null;
        };
    }

    static boolean isInObjectLiteral(KtProperty property) {
        return property.getParent().getParent() instanceof KtObjectDeclaration holder && holder.isObjectLiteral();
    }

    static void print(String file, String text, String kind, PsiElement name) {
        // An entry of an enum calls its constructor by an empty name.
        if (name != null && name.getTextLength() > 0) {
            String unquoted = name.getText().replaceAll("^`(\\w+)`$", "$1");
            System.out.println(file + "\t" + line(text, name) + "\t" + kind + "\t" + unquoted);
        }
    }

    static int line(String text, PsiElement node) {
        return 1 + StringUtil.offsetToLineNumber(text, node.getTextRange().getStartOffset());
    }
}
