package dev.tarn.cli;

import dev.tarn.cli.client.Failure;
import dev.tarn.cli.client.Output;
import dev.tarn.maintenance.check.Finding;
import dev.tarn.server.Backups;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code tarn restore}. */
@Command(
    name = "restore",
    description = "Fill an empty database from a backup, and check its tables against storage.",
    footer =
        "%nExits with 1 if storage differs for a table, or a secret cannot be opened. The database deletes nothing until 'tarn activate'.")
final class RestoreCommand implements Runnable, Backups.Report {
  @Parameters(paramLabel = "FILE", description = "A file from tarn backup.")
  Path file;

  @Mixin StateOptions state;
  @Spec CommandSpec spec;

  private long restored;
  private long differing;
  private long sealed;

  @Override
  public void run() {
    new Backups(state.toSettings())
        .restore(Flags.readable("the backup", file), BackupCommand.progress(spec), this);
    print(
        String.format(
            Locale.ROOT,
            "Restored %,d tables and views; storage differs for %,d.",
            restored,
            differing));
    print(
        "This database deletes nothing, and sends no webhook, until you start the server and run: tarn activate");
    List<String> problems = new ArrayList<>();
    if (differing > 0) {
      problems.add("Those that differ take no writes until you run: tarn check --catch-up");
    }
    if (sealed > 0) {
      problems.add(
          "Copy secret-key from the original's data folder, or give each SEALED catalog its secret again and rotate each SEALED webhook's.");
    }
    if (!problems.isEmpty()) {
      throw new Failure(
          "The backup is restored, but not all of it is usable yet. "
              + String.join(". ", problems));
    }
  }

  @Override
  public void checked(Finding finding) {
    restored++;
    if (!finding.sound()) {
      differing++;
      print(finding.state() + " " + finding.resource() + ": " + finding.detail());
    }
  }

  @Override
  public void unknown(String metadataFile) {
    print(
        "UNKNOWN "
            + metadataFile
            + ": no table or view of the backup is in this folder. To keep it, register this file.");
  }

  @Override
  public void unlisted(String catalog, String problem) {
    print("UNLISTED " + catalog + ": tables made since the backup cannot be found. " + problem);
  }

  @Override
  public void sealed(String resource, Path keyFile) {
    sealed++;
    print(
        "SEALED " + resource + ": its secret needs the original's secret-key, at " + keyFile + ".");
  }

  private void print(String line) {
    spec.commandLine()
        .getOut()
        .append(Output.harmless(line))
        .append(System.lineSeparator())
        .flush();
  }
}
