package dev.tarn.cli;

import dev.tarn.maintenance.check.Inventory;
import dev.tarn.server.Backups;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.Locale;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code tarn restore}. */
@Command(
    name = "restore",
    description = "Fill an empty database from a backup, and check its tables against storage.")
final class RestoreCommand implements Runnable {
  @Parameters(paramLabel = "FILE", description = "A file from tarn backup.")
  Path file;

  @Mixin StateOptions state;
  @Spec CommandSpec spec;

  private long restored;
  private long differing;

  @Override
  public void run() {
    PrintWriter out = spec.commandLine().getOut();
    new Backups(state.toSettings())
        .restore(
            Flags.readable("the backup", file),
            BackupCommand.progress(spec),
            finding -> {
              restored++;
              if (finding.state() != Inventory.State.OK) {
                differing++;
                out.println(
                    finding.state()
                        + " "
                        + finding.resource()
                        + ": "
                        + finding.detail().replaceAll("\\p{Cc}", "?"));
              }
            });
    out.printf(
        Locale.ROOT,
        "Restored %,d tables and views; storage differs for %,d.%n",
        restored,
        differing);
    if (differing > 0) {
      out.println(
          "To catch one up, register its latest metadata file with overwrite, before anyone writes to it.");
      out.println(
          "Retention is paused in those tables' catalogs. Set each policy again to resume it.");
    }
    out.flush();
  }
}
