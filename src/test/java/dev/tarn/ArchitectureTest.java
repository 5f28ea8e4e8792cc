package dev.tarn;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackages;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import org.jdbi.v3.core.Handle;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final JavaClasses TARN =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("dev.tarn");

  @Test
  void packagesDependOnlyDownwards() {
    var layers = layeredArchitecture().consideringOnlyDependenciesInLayers();
    List<String> topDown =
        List.of(
            "cli",
            "server",
            "console",
            "api",
            "maintenance",
            "history",
            "federation",
            "search",
            "lineage",
            "profile",
            "table",
            "catalog",
            "http",
            "change",
            "access",
            "db",
            "storage");
    for (String name : topDown) {
      layers = layers.layer(name).definedBy("dev.tarn." + name + "..");
    }
    for (int i = 1; i < topDown.size(); i++) {
      layers =
          layers
              .whereLayer(topDown.get(i))
              .mayOnlyBeAccessedByLayers(topDown.subList(0, i).toArray(String[]::new));
    }
    layers.check(TARN);
  }

  @Test
  void theEdgeKnowsNoFeature() {
    noClasses()
        .that()
        .resideInAPackage("dev.tarn.http..")
        .should()
        .dependOnClassesThat(
            resideInAPackage("dev.tarn..")
                .and(
                    resideOutsideOfPackages(
                        "dev.tarn.http..",
                        "dev.tarn.access..",
                        "dev.tarn.db..",
                        "dev.tarn.storage..",
                        "dev.tarn.concurrent..")))
        .check(TARN);
  }

  @Test
  void onlyTheEdgeKnowsTheWebServer() {
    noClasses()
        .that()
        .resideOutsideOfPackage("dev.tarn.http..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("io.javalin..", "org.eclipse.jetty..", "jakarta.servlet..")
        .check(TARN);
  }

  @Test
  void onlyDaosHoldSql() {
    noClasses()
        .that()
        .resideOutsideOfPackage("dev.tarn.db..")
        .and()
        .haveSimpleNameNotEndingWith("Dao")
        .should()
        .callMethodWhere(
            describe(
                "runs SQL",
                call ->
                    call.getTargetOwner().isEquivalentTo(Handle.class)
                        && !call.getName().equals("rollback")))
        .check(TARN);
  }
}
