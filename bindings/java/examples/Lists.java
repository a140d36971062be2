import java.io.BufferedOutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Optional;
import org.lmsrec.Engine;
import org.lmsrec.ImportOptions;
import org.lmsrec.LmsrecException;
import org.lmsrec.Request;
import org.lmsrec.Stage;
import org.lmsrec.Task;
import org.lmsrec.TrainOptions;

/**
 * Imports a folder of CSV files, trains, and prints every learner's ten best courses.
 *
 * <pre>java -cp 'target/*:target/lib/*' examples/Lists.java HOME [FOLDER]</pre>
 *
 * Without FOLDER it uses the model that HOME has already.
 */
public class Lists {
    public static void main(String[] args) {
        if (args.length < 1 || args.length > 2) {
            System.err.println("usage: Lists HOME [FOLDER]");
            System.exit(1);
        }
        try (var engine = Engine.open(args[0])) {
            if (args.length == 2) {
                importAndTrain(engine, args[1]);
            }
            printLists(engine);
        } catch (LmsrecException failure) {
            System.err.println("error " + failure.code() + ": " + failure.getMessage());
            System.exit(1);
        }
    }

    private static void importAndTrain(Engine engine, String folder) {
        engine.setProgress(progress -> {
            if (progress.stage().equals(Optional.of(Stage.TRAINING)) && progress.done() == 0) {
                System.err.println("epoch " + progress.epoch());
            }
            return true; // false would cancel
        });
        engine.importFiles(new ImportOptions().paths(List.of(folder)));
        System.err.println(engine.train(new TrainOptions().task(Task.COURSE)).json());
    }

    private static void printLists(Engine engine) {
        var lists = engine.recommendAll(new Request().task(Task.COURSE).top(10));
        // System.out would encode the ids in the locale's charset.
        var out = new PrintStream(new BufferedOutputStream(System.out), false, StandardCharsets.UTF_8);
        out.print("learner\trank\titem\n");
        for (var list : lists) {
            int rank = 0;
            for (var item : list.items()) {
                out.print(list.learner() + "\t" + ++rank + "\t" + item.id() + "\n");
            }
        }
        out.flush();
    }
}
