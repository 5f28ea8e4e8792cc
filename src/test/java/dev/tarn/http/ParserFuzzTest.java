package dev.tarn.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import com.google.common.collect.Maps;
import dev.tarn.access.Members;
import dev.tarn.api.google.IcebergCatalog;
import dev.tarn.api.google.Role;
import dev.tarn.catalog.CatalogName;
import dev.tarn.catalog.EntryName;
import dev.tarn.catalog.NamespaceName;
import dev.tarn.catalog.admin.Warehouse;
import dev.tarn.db.Page;
import dev.tarn.storage.Location;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

/** The parsers that Tarn wrote either read their input or refuse it with a 4xx. */
class ParserFuzzTest {
  private static final Router ROUTER =
      new Router(
          List.of(
              Route.get(Route.NAMESPACE + "/tables/{table}", request -> Reply.NO_CONTENT),
              Route.get("/v1/{prefix}:verb", request -> Reply.NO_CONTENT)));
  private static final CatalogName CATALOG = new CatalogName("p", "c");

  private static final Role ROLE = new Role(null, "t", null, null);
  private static final List<Consumer<String>> PARSERS =
      List.of(
          text -> parsePath(text),
          text -> parsePath("/iceberg/v1/restcatalog/v1/" + text),
          text -> parsePath("/iceberg/v1/restcatalog/v1/projects/p/catalogs/c/namespaces/" + text),
          text -> Request.parseForm(text),
          text -> Warehouse.parse(text, "p"),
          text -> checkLocation(Location.parse(Location.tidy(text))),
          text -> checkLocation(Location.parse("gs://bucket/" + text)),
          text -> Paging.after(text),
          text -> new Page.Request(Paging.after(Paging.token(text)), 1).afterId(),
          text -> new FieldMask(text).apply(ROLE, ROLE),
          text ->
              RecordReader.REQUEST
                  .read(Json.parseObject(text.getBytes(UTF_8)), IcebergCatalog.class)
                  .toNew(CATALOG, ""),
          text -> Members.parse(text));

  private static void parsePath(String path) {
    Map<String, String> found =
        Maps.transformValues(ROUTER.match("GET", path).parameters(), Request::decode);
    if (found.containsKey("table")) {
      new EntryName(
          NamespaceName.parse(
              new CatalogName(found.get("project"), found.get("catalog")), found.get("namespace")),
          found.get("table"));
    }
  }

  private static void checkLocation(Location location) {
    assertThat(Location.parse(location.toString())).isEqualTo(location);
  }

  private static void parseWithAll(String text) {
    for (Consumer<String> parser : PARSERS) {
      try {
        parser.accept(text);
      } catch (RuntimeException refusal) {
        if (Errors.status(refusal) >= 500) {
          throw refusal;
        }
      }
    }
  }

  @Provide
  Arbitrary<String> fragments() {
    return Arbitraries.of(
            "/",
            "%",
            "%2F",
            "%1F",
            "%00",
            "+",
            ".",
            "..",
            ":",
            "=",
            "&",
            ",",
            "*",
            " ",
            "\0",
            "\ud800",
            "é",
            "$1",
            "\\",
            "a",
            "gs://",
            "file:",
            "bl://",
            "projects/",
            "projects%2Fp%2Fcatalogs%2Fc",
            "/catalogs/",
            "/namespaces/",
            "/tables/",
            "user:",
            "{\"catalog-type\":",
            "}",
            "3",
            "[",
            "null")
        .list()
        .ofMaxSize(10)
        .map(parts -> String.join("", parts));
  }

  @Property(seed = "6", tries = 3000)
  void noMixOfFragmentsGivesA500(@ForAll("fragments") String text) {
    parseWithAll(text);
  }

  /** Coverage-guided under the fuzz profile; otherwise it runs on the empty input alone. */
  @FuzzTest(maxDuration = "15s")
  void noBytesGiveA500(byte[] input) {
    parseWithAll(new String(input, UTF_8));
  }
}
