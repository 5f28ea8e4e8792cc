package dev.tarn.access;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.access.Resource.Level;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ResourceTest {
  @ParameterizedTest
  @ValueSource(strings = {"a", "a/b", "%1F", "namespaces", "a%2Fb+c", "/"})
  void aParentIsTheResourceThatTheChildWasMadeFrom(String name) {
    UUID outerId = UUID.randomUUID();
    Resource catalog =
        Resource.project("p").child(Level.CATALOG, "catalogs", "c", List.of(UUID.randomUUID()));
    Resource outer = catalog.child(Level.NAMESPACE, "namespaces", name, List.of(outerId));
    Resource inner =
        catalog.child(
            Level.NAMESPACE,
            "namespaces",
            name + "\u001f" + name,
            List.of(outerId, UUID.randomUUID()));
    Resource table = inner.child(Level.TABLE, "tables", name, List.of(UUID.randomUUID()));

    assertThat(table.parent()).isEqualTo(inner);
    assertThat(inner.parent()).isEqualTo(outer);
    assertThat(outer.parent()).isEqualTo(catalog);
  }
}
