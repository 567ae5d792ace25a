// Call targets from the Kotlin compiler's front end: KotlinOracle ROOT CLASSPATH [--implicit] < files

import com.intellij.openapi.util.Disposer;
import com.intellij.openapi.util.text.StringUtil;
import com.intellij.psi.PsiElement;
import com.intellij.psi.PsiNameIdentifierOwner;
import com.intellij.psi.SyntaxTraverser;
import java.io.BufferedReader;
import java.io.File;
import java.io.InputStreamReader;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jetbrains.kotlin.cli.common.config.ContentRootsKt;
import org.jetbrains.kotlin.cli.common.messages.MessageCollector;
import org.jetbrains.kotlin.cli.jvm.compiler.*;
import org.jetbrains.kotlin.cli.jvm.config.JvmContentRootsKt;
import org.jetbrains.kotlin.config.*;
import org.jetbrains.kotlin.descriptors.*;
import org.jetbrains.kotlin.lexer.KtTokens;
import org.jetbrains.kotlin.psi.*;
import org.jetbrains.kotlin.resolve.BindingContext;
import org.jetbrains.kotlin.resolve.DescriptorToSourceUtils;
import org.jetbrains.kotlin.resolve.calls.model.ResolvedCall;
import org.jetbrains.kotlin.resolve.calls.model.VariableAsFunctionResolvedCall;
import org.jetbrains.kotlin.resolve.calls.util.CallUtilKt;
import org.jetbrains.kotlin.types.error.ErrorUtils;

public class KotlinOracle {
    static Path root;
    static BindingContext context;

    public static void main(String[] arguments) {
        root = Path.of(arguments[0]);
        var environment = environment(arguments[1]);
        List<KtFile> files = environment.getSourceFiles();
        context = TopDownAnalyzerFacadeForJVM.analyzeFilesWithJavaIntegration(
                        environment.getProject(),
                        files,
                        new NoScopeRecordCliBindingTrace(environment.getProject()),
                        environment.getConfiguration(),
                        environment::createPackagePartProvider)
                .getBindingContext();
        boolean implicit = List.of(arguments).contains("--implicit");
        for (KtFile file : files) {
            for (PsiElement node : SyntaxTraverser.psiTraverser(file)) {
                if (implicit) {
                    reportImplicit(node);
                } else {
                    reportWritten(node);
                }
            }
        }
        // The compiler leaves threads running.
        System.exit(0);
    }

    // The front end of Kotlin 1 goes on after an error, so an `expect` needs no `actual`.
    static KotlinCoreEnvironment environment(String classpath) {
        var configuration = new CompilerConfiguration();
        configuration.put(CommonConfigurationKeys.MODULE_NAME, "corpus");
        configuration.put(CommonConfigurationKeys.MESSAGE_COLLECTOR_KEY, MessageCollector.Companion.getNONE());
        configuration.put(JVMConfigurationKeys.JDK_HOME, new File(System.getProperty("java.home")));
        configuration.put(
                CommonConfigurationKeys.LANGUAGE_VERSION_SETTINGS,
                new LanguageVersionSettingsImpl(
                        LanguageVersion.KOTLIN_1_9,
                        ApiVersion.KOTLIN_1_9,
                        Map.of(AnalysisFlags.getSkipMetadataVersionCheck(), true),
                        Map.of(LanguageFeature.MultiPlatformProjects, LanguageFeature.State.ENABLED)));
        JvmContentRootsKt.configureJdkClasspathRoots(configuration);
        for (String jar : classpath.split(File.pathSeparator)) {
            JvmContentRootsKt.addJvmClasspathRoot(configuration, new File(jar));
        }
        new BufferedReader(new InputStreamReader(System.in))
                .lines()
                .forEach(file -> ContentRootsKt.addKotlinSourceRoot(configuration, root.resolve(file).toString()));
        return KotlinCoreEnvironment.createForProduction(
                Disposer.newDisposable(), configuration, EnvironmentConfigFiles.JVM_CONFIG_FILES);
    }

    static void reportWritten(PsiElement node) {
        KtSimpleNameExpression name = switch (node) {
            case KtCallExpression call when call.getCalleeExpression() instanceof KtSimpleNameExpression it -> it;
            case KtSuperTypeCallEntry base -> base.getCalleeExpression().getConstructorReferenceExpression();
            case KtBinaryExpression infix when infix.getOperationToken() == KtTokens.IDENTIFIER ->
                infix.getOperationReference();
            default -> null;
        };
        if (name != null && resolved((KtElement) node) instanceof FunctionDescriptor function) {
            print(name, name.getText(), function);
        }
    }

    static void reportImplicit(PsiElement node) {
        switch (node) {
            case KtOperationExpression operation -> {
                var sign = operation.getOperationReference();
                if (sign.getReferencedNameElementType() != KtTokens.IDENTIFIER) {
                    printOperator(sign, resolved(sign));
                }
            }
            case KtArrayAccessExpression index -> {
                printOperator(index.getIndicesNode(), callee(context.get(BindingContext.INDEXED_LVALUE_SET, index)));
                printOperator(index.getIndicesNode(), resolved(index));
            }
            case KtForExpression loop when loop.getLoopRange() instanceof KtExpression range -> {
                printOperator(range, callee(context.get(BindingContext.LOOP_RANGE_ITERATOR_RESOLVED_CALL, range)));
                printOperator(range, callee(context.get(BindingContext.LOOP_RANGE_HAS_NEXT_RESOLVED_CALL, range)));
                printOperator(range, callee(context.get(BindingContext.LOOP_RANGE_NEXT_RESOLVED_CALL, range)));
            }
            case KtNameReferenceExpression name -> reportName(name);
            default -> {}
        }
    }

    static void reportName(KtNameReferenceExpression name) {
        CallableDescriptor meant = resolved(name);
        if (meant instanceof FunctionDescriptor
                && name.getParent() instanceof KtCallableReferenceExpression reference
                && reference.getCallableReference() == name) {
            print(name, name.getText(), meant);
        } else if (meant instanceof PropertyDescriptor property) {
            for (PsiElement declaration : declarations(property)) {
                boolean runs = declaration instanceof KtProperty it && hasAccessor(it, property, name);
                print(name, name.getText(), runs ? declaration : null);
            }
        }
    }

    // A property that is only stored has no function of the corpus to run.
    static boolean hasAccessor(KtProperty declaration, PropertyDescriptor property, KtNameReferenceExpression use) {
        PsiElement whole = use.getParent() instanceof KtQualifiedExpression outer && outer.getSelectorExpression() == use
                ? outer
                : use;
        var sign = whole.getParent() instanceof KtBinaryExpression assignment && assignment.getLeft() == whole
                ? assignment.getOperationToken()
                : null;
        boolean writes = sign != null && KtTokens.ALL_ASSIGNMENTS.contains(sign);
        boolean reads = sign != KtTokens.EQ;
        return property.getModality() == Modality.ABSTRACT
                || (property.getExtensionReceiverParameter() != null && declaration.getAccessors().isEmpty())
                || (reads && declaration.getGetter() != null && declaration.getGetter().hasBody())
                || (writes && declaration.getSetter() != null && declaration.getSetter().hasBody());
    }

    static CallableDescriptor resolved(KtElement node) {
        return callee(CallUtilKt.getResolvedCall(node, context));
    }

    // There is none for a call of a value, or for one that the compiler rejects.
    static CallableDescriptor callee(ResolvedCall<?> call) {
        if (call == null || call instanceof VariableAsFunctionResolvedCall || !call.getStatus().isSuccess()) {
            return null;
        }
        CallableDescriptor callee = call.getResultingDescriptor().getOriginal();
        return ErrorUtils.isError(callee) ? null : callee;
    }

    static List<PsiElement> declarations(CallableDescriptor callee) {
        DeclarationDescriptor named = switch (callee) {
            case org.jetbrains.kotlin.descriptors.impl.TypeAliasConstructorDescriptor it -> it.getTypeAliasDescriptor();
            case ConstructorDescriptor it -> it.getConstructedClass();
            case org.jetbrains.kotlin.resolve.ImportedFromObjectCallableDescriptor<?> it -> it.getCallableFromObject();
            default -> callee;
        };
        // An inherited member stands for each declaration that it is inherited from.
        return DescriptorToSourceUtils.getEffectiveReferencedDescriptors(named).stream()
                .map(DescriptorToSourceUtils::getSourceFromDescriptor)
                .toList();
    }

    static void printOperator(PsiElement site, CallableDescriptor callee) {
        if (callee instanceof FunctionDescriptor && !callee.getName().isSpecial()) {
            print(site, callee.getName().asString(), callee);
        }
    }

    static void print(PsiElement site, String name, CallableDescriptor callee) {
        boolean isGenerated = callee instanceof CallableMemberDescriptor member
                && !(callee instanceof ConstructorDescriptor)
                && (member.getKind() == CallableMemberDescriptor.Kind.SYNTHESIZED
                        || member.getKind() == CallableMemberDescriptor.Kind.DELEGATION);
        if (!isGenerated) {
            declarations(callee).forEach(declaration -> print(site, name, declaration));
        }
    }

    static void print(PsiElement site, String name, PsiElement declaration) {
        String target = "-\t0";
        if (declaration instanceof PsiNameIdentifierOwner named && named.getNameIdentifier() != null) {
            target = place(named.getNameIdentifier());
        }
        System.out.println(place(site) + "\t" + name + "\t" + target);
    }

    static String place(PsiElement node) {
        var file = node.getContainingFile();
        int line = StringUtil.offsetToLineNumber(file.getText(), node.getTextRange().getStartOffset()) + 1;
        return root.relativize(Path.of(file.getVirtualFile().getPath())) + "\t" + line;
    }
}
