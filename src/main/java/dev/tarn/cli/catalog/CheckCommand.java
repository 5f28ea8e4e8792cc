package dev.tarn.cli.catalog;

import static dev.tarn.cli.client.ResourceName.Kind.CATALOG;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tarn.api.google.IcebergCatalog;
import dev.tarn.cli.client.ClientCommand;
import dev.tarn.cli.client.Failure;
import dev.tarn.cli.client.ResourceName;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code tarn check}. */
@Command(
    name = "check",
    description = "Verify that storage holds the current metadata file of every table and view.",
    footer =
        "%nExits with 1 if a file is MISSING, OVERWRITTEN or UNREADABLE. MOVED_ON is only noted: the file is sound, but a later one lies beside it.")
public final class CheckCommand extends ClientCommand implements Runnable {
  @Parameters(
      paramLabel = "CATALOG",
      arity = "0..1",
      description = "The catalog (default: every one of the project).")
  @Nullable String catalog;

  @Override
  public void run() {
    List<ResourceName> catalogs = catalogs();
    List<JsonNode> entries =
        catalogs.stream()
            .flatMap(one -> client().list(one.tarnPath() + "/check", "entries").stream())
            .toList();
    List<JsonNode> findings = entries.stream().filter(entry -> !is("OK", entry)).toList();
    output.rows(findings, "state", "resource", "detail");
    long damaged = findings.stream().filter(entry -> !is("MOVED_ON", entry)).count();
    String total =
        "Checked %d tables and views in %s: %d OK, %d moved on, %d damaged."
            .formatted(
                entries.size(),
                catalogs.size() == 1 ? catalogs.get(0) : catalogs.size() + " catalogs",
                entries.size() - findings.size(),
                findings.size() - damaged,
                damaged);
    if (damaged > 0) {
      throw new Failure(total);
    }
    output.note(total);
  }

  private List<ResourceName> catalogs() {
    if (catalog != null) {
      return List.of(ResourceName.of(CATALOG, catalog, connection::project));
    }
    List<IcebergCatalog> all = CatalogsCommand.all(client(), connection.project());
    // A mistyped project must not pass for a sound one.
    if (all.isEmpty()) {
      throw new Failure(
          "Cannot check " + connection.project() + ": it has no catalogs. Check --project.");
    }
    return all.stream().map(CatalogsCommand::nameOf).toList();
  }

  private static boolean is(String state, JsonNode entry) {
    return entry.path("state").asText().equals(state);
  }
}
