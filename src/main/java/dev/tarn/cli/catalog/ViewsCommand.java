package dev.tarn.cli.catalog;

import dev.tarn.cli.client.ResourceName;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code tarn views}. */
@Command(name = "views", description = "Manage views.", subcommands = RollBackVerb.class)
public final class ViewsCommand extends EntriesCommand {
  ViewsCommand() {
    super(ResourceName.Kind.VIEW);
  }

  @Override
  void listIn(ResourceName home) {
    output.list(
        client().list(home.icebergPath() + "/views", "identifiers").stream()
            .map(view -> home.child(ResourceName.Kind.VIEW, view.path("name").asText()).toJson())
            .toList(),
        "id");
  }

  @Command(description = "Drop a view.")
  void delete(@Parameters(paramLabel = "NAME") String name) {
    drop(name, false);
  }
}
