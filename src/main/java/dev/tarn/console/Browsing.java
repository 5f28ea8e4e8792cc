package dev.tarn.console;

import dev.tarn.access.Caller;
import dev.tarn.catalog.EntryName;
import dev.tarn.catalog.Kind;
import dev.tarn.http.Invalid;
import dev.tarn.read.CatalogReader;
import dev.tarn.read.Loaded;
import dev.tarn.storage.Remedy;
import dev.tarn.table.MetadataFile;
import java.util.function.Function;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.view.ViewMetadata;

/** Loads and parses the metadata that a page shows. */
public record Browsing(CatalogReader reader) {
  /** The API refuses this too, but its advice is for an engine's user, not for one in a browser. */
  public static void requireWayToFiles(Caller caller, Place place) {
    if (caller.googleToken() == null && place.inCatalog().settings().actsAsCaller()) {
      String command = "TARN_TOKEN=$(gcloud auth print-access-token) tarn console";
      throw Remedy.attach(
          new ForbiddenException(
              "This catalog is in end-user mode: Tarn reads its bucket only with your own Google token, and this session has none."
                  + " History, lineage and access work without one. To see the rest, have the catalog switched to vended credentials or, if the server"
                  + " takes Google sign-in, run: %s",
              command),
          command);
    }
  }

  /** A table's metadata, and the length of its JSON. */
  public record Table(TableMetadata metadata, int bytes) {}

  public Table table(Caller caller, Place place, EntryName name) {
    return load(
        caller,
        place,
        Kind.TABLE,
        name,
        file -> new Table(file.parseTable(), file.pointer().bytes()));
  }

  public ViewMetadata view(Caller caller, Place place, EntryName name) {
    return load(caller, place, Kind.VIEW, name, MetadataFile::parseView);
  }

  private <T> T load(
      Caller caller, Place place, Kind kind, EntryName name, Function<MetadataFile, T> parser) {
    if (!place.isFederated()) {
      requireWayToFiles(caller, place);
    }
    MetadataFile file = reader.load(caller, kind, name, Loaded.Options.PLAIN).file();
    // Tarn has checked its own files when they were committed, but a remote can send anything.
    return place.isFederated()
        ? Invalid.refuse("show the remote's metadata", () -> parser.apply(file))
        : parser.apply(file);
  }
}
