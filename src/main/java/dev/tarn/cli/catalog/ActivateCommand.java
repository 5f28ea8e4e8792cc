package dev.tarn.cli.catalog;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.tarn.cli.client.Client;
import dev.tarn.cli.client.ClientCommand;
import dev.tarn.maintenance.check.Finding;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;

/** {@code tarn activate}. */
@Command(
    name = "activate",
    description =
        "Let a restored database delete files and send webhooks again, once its original is out of use.",
    footer =
        "%nEvery table is first checked once more, and held if it has moved on since the restore.")
public final class ActivateCommand extends ClientCommand implements Runnable {
  record Step(List<Finding> entries, @JsonProperty("next-page-token") String next) {}

  @Override
  public void run() {
    output.confirm("Is the database that this one was restored from out of use for good?");
    List<Finding> held = new ArrayList<>();
    String next = "";
    do {
      Step step =
          client()
              .post(
                  "/tarn/v1/database:activate?pageToken=" + Client.encode(next),
                  Map.of(),
                  Step.class);
      held.addAll(step.entries());
      next = step.next();
    } while (!next.isEmpty());
    output.rows(held, "state", "resource", "detail");
    output.note(
        "The database is active."
            + (held.isEmpty()
                ? ""
                : " %d more tables and views are held: run tarn check --catch-up."
                    .formatted(held.size())));
  }
}
