package dev.tarn.console;

import static dev.tarn.access.Permission.TABLES_GET;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tarn.access.Caller;
import dev.tarn.catalog.EntryName;
import dev.tarn.catalog.Kind;
import dev.tarn.catalog.NamespaceName;
import dev.tarn.catalog.namespace.Namespaces;
import dev.tarn.db.Page;
import dev.tarn.federation.FederatedCatalogs;
import dev.tarn.federation.client.RemoteEntry;
import dev.tarn.http.Invalid;
import dev.tarn.table.Entries;
import dev.tarn.table.MetadataFile;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.view.ViewMetadata;
import org.apache.iceberg.view.ViewMetadataParser;

/**
 * Reads what a catalog holds: from Tarn's own operations or, if it is federated, from the remote.
 */
public record Browsing(Namespaces namespaces, Entries entries, FederatedCatalogs federated) {
  /** The API's refusal tells an engine's user what to do; this one tells a browser's. */
  public static void requireWayToFiles(Caller caller, Place place) {
    if (caller.googleToken() == null && place.inCatalog().settings().actsAsCaller()) {
      throw new ForbiddenException(
          "This catalog is in end-user mode: Tarn reads its bucket only with your own Google token, and this session has none."
              + " History, lineage and access work without one. To see the rest, have the catalog switched to vended credentials or, if the server"
              + " takes Google sign-in, run: TARN_TOKEN=$(gcloud auth print-access-token) tarn console");
    }
  }

  public Page<String> namespaces(
      Caller caller, Place place, Optional<NamespaceName> parent, Page.Request page) {
    return place.isFederated()
        ? federated.namespaces(caller, place.inCatalog(), parent, page)
        : parent.isPresent()
            ? namespaces.list(caller, parent.get(), page)
            : namespaces.list(caller, place.inCatalog().name(), page);
  }

  public Map<String, String> properties(Caller caller, Place place, NamespaceName name) {
    return place.isFederated()
        ? federated.properties(caller, place.inCatalog(), name)
        : namespaces.properties(caller, name);
  }

  public Page<String> names(
      Caller caller, Place place, Kind kind, NamespaceName name, Page.Request page) {
    return place.isFederated()
        ? federated.list(caller, place.inCatalog(), kind, name, page)
        : entries.list(caller, kind, name, page);
  }

  /** A table's metadata, and the length of its JSON. */
  public record Table(TableMetadata metadata, int bytes) {}

  public Table table(Caller caller, Place place, EntryName name) {
    return load(
        caller,
        place,
        Kind.TABLE,
        name,
        (location, json) ->
            new Table(TableMetadataParser.fromJson(location, text(json)), json.capacity()));
  }

  public ViewMetadata view(Caller caller, Place place, EntryName name) {
    return load(
        caller,
        place,
        Kind.VIEW,
        name,
        (location, json) -> ViewMetadataParser.fromJson(location, text(json)));
  }

  private <T> T load(
      Caller caller,
      Place place,
      Kind kind,
      EntryName name,
      BiFunction<String, ByteBuffer, T> parser) {
    if (place.isFederated()) {
      RemoteEntry entry =
          federated.load(
              caller, place.inCatalog(), kind, name, /* refsOnly= */ false, /* delegated= */ false);
      return Invalid.refuse(
          "show the remote's metadata",
          () -> parser.apply(entry.metadataLocation(), entry.metadata()));
    }
    requireWayToFiles(caller, place);
    MetadataFile file = entries.load(caller, kind, name, TABLES_GET).file();
    return parser.apply(file.pointer().location(), file.buffer());
  }

  private static String text(ByteBuffer json) {
    return UTF_8.decode(json.duplicate()).toString();
  }
}
