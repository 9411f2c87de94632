// The hint for Unity, Godot and other .NET games. blockenv.h explains each field and argument.

using System;
using System.Runtime.InteropServices;
using System.Text;
using static System.Runtime.InteropServices.UnmanagedType;

namespace Blockenv
{
    public enum Goal { Safe, Points }

    public struct Move
    {
        public int Slot, Row, Col, Turn, Action, CellCount;
        [MarshalAs(ByValArray, SizeConst = 50)] int[] cells;
        public (int Row, int Col) Cell(int index) => (cells[2 * index], cells[2 * index + 1]);
    }

    public struct Alternative { public Move Move; public double Risk; public long Points; }

    public struct Advice
    {
        public Move Move;
        public int PlanLength, AlternativeCount;
        [MarshalAs(ByValArray, SizeConst = 5)] public Move[] Plan;
        [MarshalAs(ByValArray, SizeConst = 3)] public Alternative[] Alternatives;
        public double Risk;
        public long Points;
        public bool Whole, Approximate; // A bool crosses as four bytes.
        public Goal Goal;
        public bool Untrained;
        [MarshalAs(ByValArray, SizeConst = 192)] byte[] reason;
        internal Error Error;
        public string Reason => Encoding.UTF8.GetString(reason).TrimEnd('\0');
    }

    struct Error
    {
        public int Code;
        [MarshalAs(ByValTStr, SizeConst = 156)] public string Message;
    }

    // Use each Hint on one thread at a time. Bad input throws an ArgumentException that names the cause.
    public sealed class Hint : IDisposable
    {
#if UNITY_IOS && !UNITY_EDITOR
        const string Library = "__Internal";
#else
        const string Library = "blockenv";
#endif
        IntPtr handle;

        public Hint(byte[] gameFile)
        {
            handle = blockenv_try_open(gameFile, (UIntPtr)gameFile.Length, out Error error);
            if (handle == IntPtr.Zero) throw new ArgumentException(error.Message);
        }

        // Returns null if no move is legal.
        public Advice? Advise(string board, string tray, int streak = 0, int grace = 0, Goal goal = Goal.Safe)
        {
            int status = blockenv_advise(handle, board, tray, streak, grace, goal, out Advice advice);
            if (status < 0) throw new ArgumentException(advice.Error.Message);
            return status == 0 ? (Advice?)null : advice;
        }

        public void Dispose()
        {
            blockenv_close(handle);
            handle = IntPtr.Zero;
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        static extern IntPtr blockenv_try_open(byte[] gameFile, UIntPtr size, out Error error);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        static extern int blockenv_advise(
            IntPtr hint, string board, string tray, int streak, int grace, Goal goal, out Advice advice);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        static extern void blockenv_close(IntPtr hint);
    }
}
