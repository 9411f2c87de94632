// Prints one hint. After `make`, run: dotnet run --project examples -- GAME_FILE BOARD TRAY

using System;
using System.IO;
using System.Linq;

using var hint = new Blockenv.Hint(File.ReadAllBytes(args[0]));
if (hint.Advise(args[1], args[2]) is { Move: var move } advice)
{
    var cells = string.Join(" ", Enumerable.Range(0, move.CellCount).Select(move.Cell));
    Console.WriteLine($"Play slot {move.Slot}, turned {move.Turn} times, on {cells}: {advice.Reason}");
}
else
{
    Console.WriteLine("No piece fits");
}
