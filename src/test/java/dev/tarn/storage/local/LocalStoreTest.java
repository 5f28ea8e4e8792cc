package dev.tarn.storage.local;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.storage.Location;
import dev.tarn.storage.StoredFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LocalStoreTest {
  @TempDir Path directory;

  @Test
  void listsSizeAndModificationTime() throws IOException {
    Location root = Location.parse("file://" + directory);
    Path file = Files.writeString(directory.resolve("a"), "content");
    List<StoredFile> listed = new ArrayList<>();

    new LocalStore(List.of(root)).anyFile(root, found -> !listed.add(found));

    assertThat(listed)
        .containsExactly(
            new StoredFile("file://" + file, 7, Files.getLastModifiedTime(file).toInstant()));
  }

  @Test
  void listingSurvivesFilesAndFoldersThatVanish() {
    Location root = Location.parse("file://" + directory);
    Location table = root.child("t");
    var store = new LocalStore(List.of(root));
    var files = List.of("a/1", "a/2", "b/1", "b/2", "c/d/1").stream().map(table::child).toList();
    files.forEach(file -> store.create(file, new byte[1]));
    List<StoredFile> listed = new ArrayList<>();

    store.anyFile(
        table,
        found -> {
          files.forEach(store::delete);
          store.removeEmptyFolders(table);
          return !listed.add(found);
        });

    assertThat(listed).hasSize(1);
    assertThat(directory).isEmptyDirectory();
  }
}
