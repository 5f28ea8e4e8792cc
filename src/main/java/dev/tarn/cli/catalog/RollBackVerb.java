package dev.tarn.cli.catalog;

import dev.tarn.cli.access.ResourceCommand;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

/** {@code rollback} of a view, a namespace or a catalog. That of a table also takes a version. */
@Command(
    name = "rollback",
    description = "Return it to how it was at a time, in one transaction that can be undone.")
final class RollBackVerb implements Runnable {
  @ParentCommand ResourceCommand noun;
  @Mixin RollBackFlags flags;

  @Parameters(paramLabel = "NAME")
  String name;

  @Override
  public void run() {
    flags.run(noun, noun.resource(name));
  }
}
